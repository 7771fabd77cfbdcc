"""A pydicom decoding plugin on imagecodecs, for JPEG Lossless, 12-bit JPEG, JPEG-LS and JPEG 2000.

pydicom's own plugin for the first two needs a GPL library. Naming one plugin also keeps the pixels the same whatever
else is installed. Baseline JPEG and RLE need no plugin.
"""

from pydicom import uid
from pydicom.pixels import get_decoder
from pydicom.pixels.decoders.base import DecodeRunner

PLUGIN = "monai_adam"
END_OF_IMAGE = b"\xff\xd9"
CODECS = {
    **dict.fromkeys([uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1], "jpeg_decode"),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "jpegls_decode"),
    **dict.fromkeys([uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL], "jpeg2k_decode"),
    uid.HTJ2K: "jpeg2k_decode",
}


def plugin_for(syntax: uid.UID) -> str:
    """The ``decoding_plugin`` to ask pydicom for; empty leaves the choice to it."""
    return PLUGIN if syntax in CODECS else ""


def is_available(syntax: uid.UID) -> bool:
    return syntax in CODECS


def decode_frame(frame: bytes, runner: DecodeRunner) -> bytes:
    import imagecodecs

    codec = CODECS[runner.transfer_syntax]
    if codec == "jpeg_decode" and END_OF_IMAGE not in frame:
        raise EOFError("the JPEG stream is cut short")  # libjpeg would make up the rest
    as_stored = {"colorspace": "RGB", "outcolorspace": "RGB"}  # pydicom converts YBR itself
    options = as_stored if codec == "jpeg_decode" and runner.samples_per_pixel == 3 else {}
    pixels = getattr(imagecodecs, codec)(frame, **options)
    if runner.photometric_interpretation in ("YBR_ICT", "YBR_RCT"):
        runner.set_option("photometric_interpretation", "RGB")
    runner.set_option("planar_configuration", 0)
    runner.set_option("bits_allocated", 8 * pixels.itemsize)
    return pixels.tobytes()


for _syntax in CODECS:
    get_decoder(_syntax).add_plugin(PLUGIN, (__name__, decode_frame.__name__))
