# Parts at half the whole's side (112 pixels), which is their natural scale. It goes on top of any other preset.
part_scale: 0.5
