"""What a person would write without Onsight. Each prints a translation for each line.

python benchmarks/peers.py transformers TEXTS PHOTOS
python benchmarks/peers.py ctranslate2 TEXTS CONVERTED_MODEL WORKERS
"""

import os
import sys
from pathlib import Path

PROMPT = "translate English to German: "


def with_transformers(texts: list[str], photo_list: str) -> list[str]:
    import torch
    from PIL import Image
    from transformers import (
        AutoModel,
        AutoModelForSeq2SeqLM,
        AutoTokenizer,
        SiglipImageProcessorPil,
    )

    tokenizer = AutoTokenizer.from_pretrained("google-t5/t5-base")
    translator = AutoModelForSeq2SeqLM.from_pretrained("google-t5/t5-base")
    processor = SiglipImageProcessorPil.from_pretrained("google/siglip2-base-patch16-224")
    siglip = AutoModel.from_pretrained("google/siglip2-base-patch16-224")
    photos, translations = Path(photo_list).read_text().splitlines(), []
    with torch.inference_mode():
        for start in range(0, len(texts), 32):
            prompts = [PROMPT + text for text in texts[start : start + 32]]
            batch = tokenizer(prompts, padding=True, return_tensors="pt")
            output = translator.generate(**batch, num_beams=4, max_new_tokens=128)
            translations += tokenizer.batch_decode(output, skip_special_tokens=True)
            images = [Image.open(photo).convert("RGB") for photo in photos[start : start + 32]]
            siglip.get_image_features(**processor(images=images, return_tensors="pt"))
    return translations


def with_ctranslate2(texts: list[str], model: str, workers: str) -> list[str]:
    import ctranslate2
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(f"{model}/tokenizer.json")
    threads = max(1, os.cpu_count() // int(workers))
    translator = ctranslate2.Translator(
        model, compute_type="int8", inter_threads=int(workers), intra_threads=threads
    )
    sources = [tokenizer.encode(PROMPT + text).tokens for text in texts]
    results = translator.translate_batch(sources, beam_size=4, max_batch_size=32)
    return ["".join(result.hypotheses[0]).replace("▁", " ").strip() for result in results]


if __name__ == "__main__":
    peer = {"transformers": with_transformers, "ctranslate2": with_ctranslate2}[sys.argv[1]]
    print(*peer(Path(sys.argv[2]).read_text().splitlines(), *sys.argv[3:]), sep="\n")
