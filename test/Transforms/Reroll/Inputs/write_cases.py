"""Prints the functions that reroll.test checks."""

COUNT = 300

SCALAR_TERMS = """
// FIRES: rolled-loop
// FIRES: rolled-expression
// FIRES: rolled-chain
// ARGS: 0.5
// GIVES: x + exp(sin((arange(300) + 1.5) / 100 * x)).sum()
func.func @scalar_terms(%x: f64) -> f64 {"""

VECTOR_TERMS = """
// FIRES: rolled-sum
// SPARES: stacks-in-strips
// ARGS: [0.5, -1, 2]
// GIVES: x + exp(sin(outer((arange(300) + 1.5) / 100, x))).sum(0)
func.func @vector_terms(%x: tensor<3xf64>) -> tensor<3xf64> {"""

LONG_TERMS = f"""
// FIRES: stacks-in-strips
// ARGS: {[k / 500 for k in range(500)]}
// GIVES: x + exp(sin(outer((arange(300) + 1.5) / 100, x))).sum(0)
// ARGS: [0, 1]
// GIVES: x + exp(sin(outer((arange(300) + 1.5) / 100, x))).sum(0)
func.func @long_terms(%x: tensor<?xf64>) -> tensor<?xf64> {{"""

RECURRENCE = """
// SPARES: rolled-loop
// SPARES: rolled-expression
// SPARES: rolled-chain
// SPARES: rolled-sum
func.func @recurrence(%x: f64) -> f64 {"""


FEW_REPEATS = """
// SPARES: rolled-loop
func.func @few_repeats(%x: f64) -> f64 {"""


def print_sum(header, type_, independent=COUNT):
    """The sum over k of exp(sin(k / 100 * x)). Later terms have the sum so far for x."""
    print(header)
    total = "%x"
    for k in range(COUNT):
        print(f"  %c{k} = tgraph.constant {(k + 1.5) / 100} : f64")
        operand = "%x" if k < independent else total
        print(f"  %product{k} = tgraph.mul {operand}, %c{k} : ({type_}, f64) -> {type_}")
        print(f"  %sin{k} = tgraph.sin %product{k} : {type_}")
        print(f"  %exp{k} = tgraph.exp %sin{k} : {type_}")
        print(f"  %total{k} = tgraph.add {total}, %exp{k} : {type_}")
        total = f"%total{k}"
    print(f"  return {total} : {type_}\n}}")


print_sum(SCALAR_TERMS, "f64")
print_sum(VECTOR_TERMS, "tensor<3xf64>")
print_sum(LONG_TERMS, "tensor<?xf64>")
print_sum(RECURRENCE, "f64", independent=0)
print_sum(FEW_REPEATS, "f64", independent=COUNT // 6)
