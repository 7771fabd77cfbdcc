# VinDr-CXR's six diagnoses.
layout: vindr_cxr
