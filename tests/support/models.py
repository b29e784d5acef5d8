"""The hub files that `model` tests need: each repository with its allow patterns."""

NEEDED: dict[str, list[str]] = {
    "sentence-transformers/all-MiniLM-L6-v2": ["*.json", "model.safetensors"],
    "Xenova/all-MiniLM-L6-v2": ["tokenizer.json", "onnx/model_quantized.onnx"],
    "cross-encoder/ms-marco-MiniLM-L6-v2": ["config.json", "model.safetensors"],
}
