#pragma once

#include "kernels/tensor/tensor.h"

// A 16-bit float is computed in float32 and rounded once. Integers wrap.
namespace kernelscope::kernels {

enum class Unary {
    // Any real dtype
    Abs,
    Neg,
    Sign,
    Square,
    Relu,
    Floor,
    Ceil,
    Round,
    // Floats
    Reciprocal,
    Sqrt,
    Rsqrt,
    Exp,
    Log,
    Log1p,
    Erf,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Sigmoid,
    Softplus,
    Softsign,
    Gelu,
    GeluTanh,
    LeakyRelu,    ///< alpha x below 0
    Elu,          ///< beta x above 0, else beta alpha (e^x - 1)
    Celu,         ///< alpha (e^(x / alpha) - 1) below 0
    HardSigmoid,  ///< alpha x + beta, kept within 0 and 1
    HardSwish,
    ThresholdedRelu,  ///< 0 up to alpha
    Affine,           ///< alpha x + beta
};

enum class Binary {
    Add,
    Sub,
    Mul,
    Div,       ///< integers round toward zero
    FloorMod,  ///< takes the divisor's sign
    TruncMod,  ///< takes the dividend's sign
    Pow,       ///< the exponent may have another dtype
    Max,       ///< NaN wins, as in Min
    Min,
    PRelu,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    // These give bool.
    Less,
    LessOrEqual,
};

Tensor unary(Unary op, const Tensor& x, double alpha = 0, double beta = 0);
/// Broadcasts. An integer division by zero is refused.
Tensor binary(Binary op, const Tensor& x, const Tensor& y);
/// With a number of x's dtype.
Tensor binary(Binary op, const Tensor& x, double y);
Tensor logicalNot(const Tensor& x);

}  // namespace kernelscope::kernels
