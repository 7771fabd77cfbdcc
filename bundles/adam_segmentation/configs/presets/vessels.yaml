# Thin structures on large images, such as retinal vessels. It goes on top of any other preset.
image_size: 1024
tile_size: 192
flip: true
