"""A BERT cross-encoder's published weights as an ONNX model, without torch."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from safetensors.numpy import load_file

# ONNX Runtime's own operators, each a whole step of a transformer.
_FUSED = "com.microsoft"


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def apply(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add a step, and return the name of its result. Arrays become constants."""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        result = f"step{len(self.nodes)}"
        domain = "" if onnx.defs.has(operator) and operator != "Attention" else _FUSED
        results = [result, "mask"] if operator == "EmbedLayerNormalization" else [result]
        self.nodes.append(helper.make_node(operator, names, results, domain=domain, **attributes))
        return result

    def _constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name


def cross_encoder(folder: Path) -> bytes:
    """A model from one unpadded pair's `ids` and `segments` to its relevance, in 8-bit weights."""
    graph = _Graph()
    config = json.loads((folder / "config.json").read_bytes())
    result = _bert_classifier(graph, load_file(folder / "model.safetensors"), config)
    tensor = helper.make_tensor_value_info
    inputs = [tensor(name, onnx.TensorProto.INT32, [1, "length"]) for name in ("ids", "segments")]
    outputs = [tensor(result, onnx.TensorProto.FLOAT, [1, 1])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "cross-encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    return _quantised(model)


def _bert_classifier(graph: _Graph, weights: dict[str, Any], config: dict[str, Any]) -> str:
    def pair(name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return weights[f"{name}.weight"].T, weights[f"{name}.bias"]

    def add_and_normalise(state: str, skipped: str, name: str) -> str:
        matrix, bias = pair(f"{name}.dense")
        product = graph.apply("MatMul", state, matrix)
        scale = pair(f"{name}.LayerNorm")
        return graph.apply("SkipLayerNormalization", product, skipped, *scale, bias, **epsilon)

    epsilon = {"epsilon": config["layer_norm_eps"]}
    kinds = ("word", "position", "token_type")
    tables = [weights[f"bert.embeddings.{kind}_embeddings.weight"] for kind in kinds]
    scale = pair("bert.embeddings.LayerNorm")
    state = graph.apply("EmbedLayerNormalization", "ids", "segments", *tables, *scale, **epsilon)
    for number in range(config["num_hidden_layers"]):
        layer = f"bert.encoder.layer.{number}"
        parts = [pair(f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        joined = [np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)]
        attended = graph.apply("Attention", state, *joined, num_heads=config["num_attention_heads"])
        state = add_and_normalise(attended, state, f"{layer}.attention.output")
        matrix, bias = pair(f"{layer}.intermediate.dense")
        widened = graph.apply("BiasGelu", graph.apply("MatMul", state, matrix), bias)
        state = add_and_normalise(widened, state, f"{layer}.output")
    first = graph.apply("Gather", state, np.array(0), axis=1)
    pooled = graph.apply("Tanh", graph.apply("Gemm", first, *pair("bert.pooler.dense")))
    return graph.apply("Gemm", pooled, *pair("classifier"))


def _quantised(model: onnx.ModelProto) -> bytes:
    from onnxruntime.quantization import quantize_dynamic

    # Marked as pre-processed, which a graph of fused steps is; else the quantiser logs advice.
    helper.set_model_props(model, {"onnx.quant.pre_process": "onnxruntime.quant"})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        quantize_dynamic(
            model,
            path,
            op_types_to_quantize=["MatMul", "Attention"],
            per_channel=True,
            reduce_range=True,  # else sums overflow on processors without VNNI
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        return path.read_bytes()
