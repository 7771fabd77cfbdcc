# JSRT's images with SCR's clavicle masks.
layout: jsrt_clavicle
