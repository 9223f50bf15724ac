"""Print a short function that holds 80 kB of small arrays at once."""

VECTOR, COUNT = "tensor<256xf64>", 40
types = ", ".join([VECTOR] * COUNT)
names = ", ".join(f"%v{k + 1}" for k in range(COUNT))
print(f"func.func @main(%v0: {VECTOR}) -> tensor<?xf64> {{")
for k in range(COUNT):
    print(f"  %v{k + 1} = tgraph.sin %v{k} : {VECTOR}")
print(f"  %all = tgraph.join {names} along 0 : ({types}) -> tensor<?xf64>")
print("  return %all : tensor<?xf64>\n}")
