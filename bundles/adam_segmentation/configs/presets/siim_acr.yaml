# SIIM-ACR's pneumothorax.
layout: siim_acr
