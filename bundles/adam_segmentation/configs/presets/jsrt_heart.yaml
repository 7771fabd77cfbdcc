# JSRT's images with SCR's heart masks.
layout: jsrt_heart
