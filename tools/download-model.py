"""Prints the folder of a model from Hugging Face, which it downloads unless it is in the cache."""

import sys
from pathlib import Path

from huggingface_hub import snapshot_download, try_to_load_from_cache

FILES = ["config.json", "generation_config.json", "vocab.json", "model.safetensors"]


def main() -> None:
    name = sys.argv[1]
    try:
        cached = [try_to_load_from_cache(name, file) for file in FILES]
        if all(isinstance(path, str) for path in cached):
            print(Path(cached[0]).parent)
        else:
            print(f"==> Downloading {name} from Hugging Face", file=sys.stderr)
            print(snapshot_download(name, allow_patterns=FILES))
    except Exception as error:  # The client's errors have no other base in common.
        sys.exit(f"{name} is not a folder, and cannot be downloaded: {error}")


if __name__ == "__main__":
    main()
