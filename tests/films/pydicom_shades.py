"""Writes a DICOM file's pixels as pydicom shows them: little-endian floats, before and after the VOI transform."""

import sys

import numpy as np
import pydicom
from pydicom.pixels import apply_modality_lut, apply_voi_lut

dataset = pydicom.dcmread(sys.argv[1], force=True)
if "TransferSyntaxUID" not in dataset.file_meta:
    dataset.file_meta.TransferSyntaxUID = pydicom.uid.ImplicitVRLittleEndian
pixels = dataset.pixel_array
if pixels.ndim == 3:
    plain = windowed = pixels @ [0.299, 0.587, 0.114]
else:
    plain = apply_modality_lut(pixels, dataset)
    windowed = apply_voi_lut(plain, dataset)
sign = -1 if dataset.PhotometricInterpretation == "MONOCHROME1" else 1
sys.stdout.buffer.write((sign * np.stack([plain, windowed]).astype("<f4")).tobytes())
