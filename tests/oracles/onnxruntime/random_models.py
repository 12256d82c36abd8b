"""Seeded random ONNX models, built from the standard's schemas and from nothing that Kernelscope knows."""

import random
from dataclasses import dataclass, field
from typing import Any

import onnx
from onnx import TensorProto as T
from onnx import helper

FAMILIES = ["half", "casts", "mixed", "any", "shapes", "subgraphs", "functions", "half"]
FLOATS = [T.FLOAT16, T.FLOAT, T.DOUBLE, T.BFLOAT16]
ORDINARY = [*FLOATS, T.INT8, T.INT16, T.INT32, T.INT64, T.UINT8, T.UINT16, T.UINT32, T.UINT64, T.BOOL]
COMMON_OPS = """Abs Add Cast CastLike Clip Concat Conv Div Elu Equal Erf Exp Expand Flatten Gather Gelu Gemm Greater
    GreaterOrEqual HardSigmoid HardSwish Identity LayerNormalization LeakyRelu Less Log LogSoftmax MatMul Max Min Mish
    Mul Neg Pow PRelu ReduceL2 ReduceMean ReduceSum Relu Reshape Round Selu Shape Sigmoid Sign Slice Softmax Softplus
    Split Sqrt Squeeze Sub Sum Tanh Transpose Transpose Unsqueeze Where"""
SHAPE_OPS = """Shape Shape Shape Size Gather Concat Mul Add Div Cast Reshape Reshape Expand Slice Equal Where Relu Neg
    ConstantOfShape Hardmax Identity Tile Abs Mod Sqrt Floor NonZero"""
REQUIRED_ATTRIBUTES: dict[str, Any] = {
    "axis": 0,
    "axes": [0],
    "starts": [0],
    "ends": [1],
    "pads": [0, 0],
    "k": 1,
    "kernel_shape": [1],
    "blocksize": 1,
    "size": 1,
    "direction": "LEFT",
    "num_groups": 1,
    "equation": "ij->ij",
}
OPTIONAL_ATTRIBUTES: dict[str, list[dict[str, Any]]] = {
    "Gelu": [{}, {"approximate": "tanh"}],
    "Mod": [{"fmod": 1}],
    "RNN": [{"hidden_size": 1}, {"hidden_size": 1, "activations": ["Relu"]}, {"hidden_size": 1, "clip": 1.0}],
    "GRU": [{"hidden_size": 1}, {"hidden_size": 1, "linear_before_reset": 1}],
    "LSTM": [{"hidden_size": 1}, {"hidden_size": 1, "input_forget": 1}],
}
ALL_OPS = sorted({schema.name for schema in onnx.defs.get_all_schemas() if schema.domain == ""} - {"Constant"})


def type_string(dtype: int) -> str:
    return f"tensor({T.DataType.Name(dtype).lower()})"


def value_info(name: str, dtype: int) -> onnx.ValueInfoProto:
    # Without shapes, shape inference has nothing to object to.
    return helper.make_tensor_value_info(name, dtype, None)


@dataclass
class Scope:
    """A graph under construction. `values` also holds what it sees of outer graphs."""

    values: dict[str, int] = field(default_factory=dict)
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    closed: bool = False  # a function's body, which cannot read the graph's inputs


class ModelBuilder:
    def __init__(self, seed: int, last_opset: int) -> None:
        self.random = random.Random(seed)
        self.family = FAMILIES[seed % len(FAMILIES)]
        self.opset = self.random.choice([*range(7, last_opset + 1), 13, 17, 18, 18, 20])
        self.inputs: list[onnx.ValueInfoProto] = []
        self.initializers: list[T] = []
        self.functions: list[onnx.FunctionProto] = []
        self.count = 0

    def name(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.count}"

    def any_dtype(self, allowed: list[int]) -> int:
        favourite = {"shapes": T.FLOAT, "mixed": self.random.choice(FLOATS[:2])}.get(self.family, T.FLOAT16)
        loyalty = {"casts": 0.5, "any": 0.4}.get(self.family, 0.95)
        for dtype in (favourite, T.FLOAT, T.INT64):
            if dtype in allowed and self.random.random() < loyalty:
                return dtype
        return self.random.choice(allowed)

    def new_source(self, scope: Scope, dtype: int) -> str:
        name = self.name("s")
        size = self.random.choice([1, 1, 1, 128])
        tensor = helper.make_tensor(name, dtype, [size], [1] * size)
        if scope.closed or (dtype in FLOATS[:3] and self.random.random() < 0.1):
            scope.nodes.append(helper.make_node("Constant", [], [name], name=self.name("constant"), value=tensor))
        elif self.random.random() < 0.3:
            self.initializers.append(tensor)
        else:
            self.inputs.append(value_info(name, dtype))
        scope.values[name] = dtype
        return name

    def argument(self, scope: Scope, allowed: list[int]) -> str:
        """Mostly a recent value, so that chains form."""
        usable = [name for name, dtype in scope.values.items() if dtype in allowed]
        if usable and self.random.random() < 0.9:
            return usable[-1] if self.random.random() < 0.65 else self.random.choice(usable)
        return self.new_source(scope, self.any_dtype(allowed))

    def arguments(self, scope: Scope, schema: onnx.defs.OpSchema) -> list[str] | None:
        bound: dict[str, int] = {}
        names = []
        for parameter in schema.inputs:
            option = parameter.option.name
            if option == "Optional" and self.random.random() < 0.5:
                names.append("")
                continue
            allowed = [dtype for dtype in ORDINARY if type_string(dtype) in parameter.types]
            if not allowed:
                return None
            for _ in range(self.random.randint(1, 3) if option == "Variadic" else 1):
                careless = self.family == "any" and self.random.random() < 0.02
                wanted = [bound[parameter.type_str]] if parameter.type_str in bound else allowed
                names.append(self.argument(scope, ORDINARY if careless else wanted))
                bound.setdefault(parameter.type_str, scope.values[names[-1]])
        while names and not names[-1]:
            names.pop()
        return names

    def attributes(self, schema: onnx.defs.OpSchema, inputs: list[str], outputs: int) -> dict[str, Any] | None:
        values = dict(self.random.choice(OPTIONAL_ATTRIBUTES.get(schema.name, [{}])))
        for name, attribute in schema.attributes.items():
            if name == "to":
                allowed = [dtype for dtype in ORDINARY if type_string(dtype) in schema.outputs[0].types]
                wide = self.family in ("casts", "any") and self.random.random() < 0.6
                values[name] = self.random.choice(
                    allowed if wide else [T.FLOAT16, T.FLOAT, T.FLOAT16, T.FLOAT, T.INT64]
                )
            elif name == "num_outputs" and len(inputs) == 1:
                values[name] = outputs
            elif attribute.required and name not in REQUIRED_ATTRIBUTES:
                return None
            elif attribute.required:
                values[name] = REQUIRED_ATTRIBUTES[name]
        return values

    def add_op(self, scope: Scope, op: str) -> None:
        if not onnx.defs.has(op, self.opset):
            return
        schema = onnx.defs.get_schema(op, self.opset)
        count = self.random.randint(1, 2) if op == "Split" else max(schema.min_output, 1)
        inputs = self.arguments(scope, schema)
        attributes = None if inputs is None else self.attributes(schema, inputs, count)
        if attributes is None or inputs is None:
            return
        node = helper.make_node(op, inputs, [self.name("v") for _ in range(count)], self.name("n"), **attributes)
        known = {name: helper.make_tensor_type_proto(scope.values[name], None) for name in inputs if name}
        try:
            types = onnx.shape_inference.infer_node_outputs(schema, node, known)
            dtypes = [types[name].tensor_type.elem_type for name in node.output]
        except onnx.checker.ValidationError:
            if not inputs or self.family != "any":
                return
            dtypes = [scope.values[inputs[0]]] * count  # kept on purpose: ONNX Runtime should refuse it
        except (onnx.shape_inference.InferenceError, KeyError, RuntimeError):
            return
        if all(dtype in ORDINARY for dtype in dtypes):
            scope.nodes.append(node)
            scope.values.update(zip(node.output, dtypes, strict=True))

    def fill(self, scope: Scope, count: int, depth: int = 0) -> None:
        for _ in range(count):
            draw = self.random.random()
            if self.family == "subgraphs" and depth < 2 and draw < 0.25:
                self.random.choice([self.add_if, self.add_loop])(scope, depth + 1)
            elif self.family == "functions" and depth < 2 and draw < 0.35:
                self.add_call(scope, depth + 1)
            elif draw < {"casts": 0.6, "mixed": 0.3}.get(self.family, 0.0):
                self.add_op(scope, "Cast")
            else:
                ops = {"any": ALL_OPS, "shapes": SHAPE_OPS.split()}.get(self.family, COMMON_OPS.split())
                self.add_op(scope, self.random.choice(ops))

    def result_in(self, scope: Scope, dtype: int, depth: int) -> str:
        """Fills a subgraph or a function, and gives a value of that dtype which one of its nodes makes."""
        self.fill(scope, self.random.randint(1, 4), depth)
        own = [node.output[0] for node in scope.nodes if node.op_type != "Constant"]
        if own and scope.values[own[-1]] == dtype:
            return own[-1]
        source, result = self.argument(scope, ORDINARY), self.name("v")
        scope.nodes.append(helper.make_node("Cast", [source], [result], self.name("n"), to=dtype))
        return result

    def add_if(self, scope: Scope, depth: int) -> None:
        dtype = self.any_dtype(FLOATS[:2])
        branches = {}
        for role in ("then_branch", "else_branch"):
            inner = Scope(dict(scope.values))
            result = self.result_in(inner, dtype, depth)
            branches[role] = helper.make_graph(inner.nodes, self.name("g"), [], [value_info(result, dtype)])
        condition, output = self.argument(scope, [T.BOOL]), self.name("v")
        scope.nodes.append(helper.make_node("If", [condition], [output], self.name("n"), **branches))
        scope.values[output] = dtype

    def add_loop(self, scope: Scope, depth: int) -> None:
        inputs = [self.argument(scope, allowed) for allowed in ([T.INT64], [T.BOOL], FLOATS[:2])]
        dtype = scope.values[inputs[-1]]
        turn, going, carried, goes_on, output = (self.name("v") for _ in range(5))
        inner = Scope(scope.values | {carried: dtype})
        result = self.result_in(inner, dtype, depth)
        inner.nodes.append(helper.make_node("Identity", [going], [goes_on], self.name("n")))
        scalars = [helper.make_tensor_value_info(n, t, []) for n, t in ((turn, T.INT64), (going, T.BOOL))]
        results = [value_info(goes_on, T.BOOL), value_info(result, dtype)]
        body = helper.make_graph(inner.nodes, self.name("g"), [*scalars, value_info(carried, dtype)], results)
        scope.nodes.append(helper.make_node("Loop", inputs, [output], self.name("n"), body=body))
        scope.values[output] = dtype

    def add_call(self, scope: Scope, depth: int) -> None:
        inputs = [self.argument(scope, FLOATS[:2]) for _ in range(self.random.randint(1, 2))]
        inner = Scope({self.name("p"): scope.values[name] for name in inputs}, closed=True)
        parameters, dtype = list(inner.values), scope.values[inputs[0]]
        result, op, output = self.result_in(inner, dtype, depth), self.name("F"), self.name("v")
        self.functions.append(helper.make_function("local", op, parameters, [result], inner.nodes, self.opsets()))
        scope.nodes.append(helper.make_node(op, inputs, [output], self.name("n"), domain="local"))
        scope.values[output] = dtype

    def opsets(self) -> list[onnx.OperatorSetIdProto]:
        local = [helper.make_opsetid("local", 1)] if self.family == "functions" else []
        return [helper.make_opsetid("", self.opset), *local]

    def build(self) -> onnx.ModelProto:
        scope = Scope()
        while all(node.op_type == "Constant" for node in scope.nodes):
            self.fill(scope, self.random.randint(1, 4 if self.family == "any" else 14))
        made = [name for node in scope.nodes if node.op_type != "Constant" for name in node.output]
        read = {name for node in scope.nodes for name in node.input}
        outputs = [name for name in made[:-1] if self.random.random() < (0.08 if name in read else 0.8)] + made[-1:]
        infos = [value_info(name, scope.values[name]) for name in outputs]
        graph = helper.make_graph(scope.nodes, self.family, self.inputs, infos, self.initializers)
        return helper.make_model(graph, opset_imports=self.opsets(), functions=self.functions, ir_version=10)


def random_model(seed: int, last_opset: int) -> onnx.ModelProto:
    return ModelBuilder(seed, last_opset).build()
