// Ops that the runtime or the host carries out.

#include "FunctionLowering.h"
#include "tgraph/Runtime/Random.h"

using namespace tgraph;
using runtime::Distribution;

void FunctionLowering::lower(RandomOp op, const Shape &shape) {
  const Distribution *law = runtime::findDistribution(op.getDistribution());
  Allocation generator = takeFor(op->getResult(0), op.getRngMutable());
  Allocation draws = allocate(getElementType(op.getDraws()), shape);

  Storage runs = temporaries.emplace_back(allocateSlots(2 * std::ssize(law->parameters)));
  Slots slots(*this, runs.base);
  Index coreLength = 0;
  for (auto [parameter, kind] : llvm::zip(op.getParameters(), law->parameters)) {
    unsigned rank = getRank(parameter);
    bool isVector = Distribution::isVector(kind);
    Index length = isVector ? coreLength = extent(parameter, rank - 1) : 1;
    slots.write(getDense(parameter).data);
    slots.write(materialize(rank > isVector ? length : 0));
  }

  Index count = sizeOf(ArrayRef(shape).take_front(op.getSize().size()));
  callRuntime("tgraph_draw", builder.getI32Type(),
              {generator.buffer.data, materialize(law - runtime::getDistributions().data()),
               runs.base, materialize(coreLength), materialize(count), draws.buffer.data});
  bind(op.getNext(), generator);
  bind(op.getDraws(), draws);
}

static int64_t countSlots(ValueRange values) {
  int64_t count = 0;
  for (Value value : values)
    count += 1 + getRank(value);
  return count;
}

void FunctionLowering::lower(ForeignOp op) {
  Storage operands = temporaries.emplace_back(allocateSlots(countSlots(op.getInputs())));
  Storage returned = temporaries.emplace_back(allocateSlots(countSlots(op.getResults())));
  Slots written(*this, operands.base);
  for (Value input : op.getInputs())
    writeValue(written, getRank(input) > 0 ? getDense(input) : get(input));

  callRuntime("tgraph_foreign", builder.getI32Type(),
              {materialize(op.getIdAttr().getInt()), operands.base, returned.base});
  Slots read(*this, returned.base);
  for (Value result : op.getResults())
    readValue(read, result, Storage::Kind::Arena);
}
