"""Uploads a film twice, corrects and approves one, compares the two and saves the reports.

Usage: SELLA_KEY=... python client.py URL FILM. docs/integrator/api.md says how to generate `sella_client`.
"""

import os
import sys
from pathlib import Path

import sella_client as sella

url, film = sys.argv[1:]
client = sella.ApiClient(sella.Configuration(host=url, access_token=os.environ["SELLA_KEY"]))
detections = sella.DetectionsApi(client)
comparisons = sella.SuperimpositionsApi(client)

before = detections.create_detection(image=film, spacing_mm="0.2", wait=60)
after = detections.create_detection(image=film, spacing_mm="0.2")
sella.JobsApi(client).get_job(after.id, wait=60)

detections.edit_landmarks(after.id, sella.PointEdits(landmarks=[sella.PlacedPoint(symbol="S", x=300, y=230)]))
detections.approve_revision(after.id, sella.Signature(revision=1, by="Test Clinician"))
Path("report.pdf").write_bytes(detections.get_report(after.id))
Path("measurements.csv").write_bytes(detections.get_measurements(after.id))

request = sella.SuperimpositionRequest(before=before.id, after=after.id, on=sella.SuperimpositionBase.MAXILLA)
comparison = comparisons.create_superimposition(request, wait=60)
Path("change.png").write_bytes(comparisons.get_superimposition_png(comparison.id))
print(comparison.to_json())
