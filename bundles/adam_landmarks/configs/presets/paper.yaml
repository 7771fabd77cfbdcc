# The published protocol: windows of 96 pixels at a stride of 16 on 1024, resized to 224, matched by L2 distance.
mode: exact
view_size: 224
