# /// script
# requires-python = ">=3.11"
# dependencies = ["polars", "isal", "pyzipper", "pyAesCrypt", "pysequoia"]
# ///
"""Packed CSV to Parquet, or CSV to packed CSV, with Polars and all in memory.

Arguments: DATA_DIR OUT_DIR read|write NAME PASSWORD.
"""

import io
import sys

import polars as pl

data, out, direction, name, password = sys.argv[1:]
ending = name.rpartition(".")[2]


def archive(path, mode):
    import pyzipper
    from isal import isal_zlib

    pyzipper.zipfile.zlib, pyzipper.zipfile.crc32 = isal_zlib, isal_zlib.crc32
    encryption = pyzipper.WZ_AES if password else None
    opened = pyzipper.AESZipFile(path, mode, pyzipper.ZIP_DEFLATED, encryption=encryption)
    opened.setpassword(password.encode())
    return opened


def unpacked(path):
    if ending == "zip":
        with archive(path, "r") as packed:
            return packed.read(packed.namelist()[0])
    with open(path, "rb") as packed:
        if ending == "gz":
            from isal import igzip

            return igzip.decompress(packed.read())
        if ending == "gpg":
            import pysequoia

            return pysequoia.decrypt(packed.read(), passwords=[password]).bytes
        import pyAesCrypt

        pyAesCrypt.decryptStream(packed, plain := io.BytesIO(), password, 1 << 20)
        return plain.getvalue()


def pack(plain, path):
    if ending == "zip":
        with archive(path, "w") as packed:
            packed.writestr("customers.csv", plain.getbuffer())
        return
    with open(path, "wb") as packed:
        if ending == "gz":
            from isal import igzip_threaded

            with igzip_threaded.open(packed, "wb", threads=-1) as compressing:
                compressing.write(plain.getbuffer())
        elif ending == "gpg":
            import pysequoia

            packed.write(pysequoia.encrypt(plain.getvalue(), passwords=[password], armor=False))
        else:
            import pyAesCrypt

            plain.seek(0)
            pyAesCrypt.encryptStream(plain, packed, password, 1 << 20)


if direction == "read":
    pl.scan_csv(unpacked(f"{data}/{name}"), infer_schema=False).sink_parquet(f"{out}/customers.parquet")
else:
    pl.scan_csv(f"{data}/customers.csv", infer_schema=False).sink_csv(text := io.BytesIO())
    pack(text, f"{out}/{name}")
