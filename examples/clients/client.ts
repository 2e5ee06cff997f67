// Uploads a film twice, corrects and approves one, compares the two and saves the reports.
// Usage: SELLA_KEY=... node client.js URL FILM. docs/integrator/api.md says how to generate `sella_client`.

import { readFile, writeFile } from "node:fs/promises";
import { Configuration, DetectionsApi, JobsApi, SuperimpositionsApi } from "./sella_client";

async function main(url: string, film: string): Promise<void> {
  const configuration = new Configuration({ basePath: url, accessToken: process.env.SELLA_KEY });
  const detections = new DetectionsApi(configuration);
  const comparisons = new SuperimpositionsApi(configuration);
  const image = new Blob([await readFile(film)]);

  const before = await detections.createDetection({ image, spacingMm: "0.2", wait: 60 });
  const { id } = await detections.createDetection({ image, spacingMm: "0.2" });
  await new JobsApi(configuration).getJob({ id, wait: 60 });

  await detections.editLandmarks({ id, pointEdits: { landmarks: [{ symbol: "S", x: 300, y: 230 }] } });
  await detections.approveRevision({ id, signature: { revision: 1, by: "Test Clinician" } });
  await save("report.pdf", await detections.getReport({ id }));
  await save("measurements.csv", await detections.getMeasurements({ id }));

  const superimpositionRequest = { before: before.id, after: id, on: "maxilla" } as const;
  const comparison = await comparisons.createSuperimposition({ superimpositionRequest, wait: 60 });
  await save("change.png", await comparisons.getSuperimpositionPng({ id: comparison.id }));
  console.log(JSON.stringify(comparison));
}

const save = async (name: string, file: Blob): Promise<void> => writeFile(name, Buffer.from(await file.arrayBuffer()));

void main(process.argv[2], process.argv[3]);
