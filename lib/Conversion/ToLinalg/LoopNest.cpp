// Builds each linalg.generic with as few loops as its operands allow, and the one that best suits
// vectors last.

#include "Analysis/Device/Sides.h"
#include "Device/Kernels.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace tgraph;

static void dropUnitAxes(MutableArrayRef<Buffer> operands) {
  for (unsigned axis : llvm::reverse(llvm::seq(operands[0].getRank())))
    if (llvm::any_of(operands, [&](const Buffer &buffer) { return buffer.shape[axis].is(1); }))
      for (Buffer &buffer : operands)
        buffer.eraseAxis(axis);
}

static void mergeAdjacentAxes(ShapeContext &shapes, MutableArrayRef<Buffer> operands) {
  for (unsigned inner = operands[0].getRank(); inner-- > 1;) {
    auto isAdjacent = [&](const Buffer &buffer) { return buffer.areAdjacent(inner - 1, inner); };
    // Only an extent that some memory has is sure not to overflow.
    auto isInMemory = [&](const Buffer &buffer) { return !buffer.strides[inner].is(0); };
    if (!llvm::all_of(operands, isAdjacent) || llvm::none_of(operands, isInMemory))
      continue;
    for (Buffer &buffer : operands) {
      buffer.shape[inner] = shapes.mul(buffer.shape[inner], buffer.shape[inner - 1]);
      buffer.eraseAxis(inner - 1);
    }
  }
}

/// The loops' extents, static wherever any operand's is.
static Shape getLoopExtents(ArrayRef<Buffer> operands) {
  Shape extents = operands.back().shape;
  for (const Buffer &buffer : operands)
    for (auto [extent, own] : llvm::zip(extents, buffer.shape))
      if (own.getConstant())
        extent = own;
  return extents;
}

/// Moves the axis that needs the fewest gathers and scatters to the end.
static void chooseVectorAxis(MutableArrayRef<Buffer> operands) {
  auto countStrided = [&](unsigned axis) {
    return llvm::count_if(operands, [&](const Buffer &buffer) {
      return !buffer.strides[axis].is(0) && !buffer.strides[axis].is(1);
    });
  };
  unsigned rank = operands[0].getRank();
  unsigned best = hasShortRows(getLoopExtents(operands)) ? 0 : rank - 1;
  for (unsigned axis : llvm::reverse(llvm::seq(rank)))
    if (countStrided(axis) < countStrided(best))
      best = axis;
  for (Buffer &buffer : operands)
    for (Shape *values : {&buffer.shape, &buffer.strides})
      std::rotate(values->begin() + best, values->begin() + best + 1, values->end());
}

static Value createView(Emitter &emit, const Buffer &buffer, ArrayRef<Index> loopExtents,
                        ArrayRef<unsigned> axes) {
  SmallVector<Value> extents;
  SmallVector<Value> strides;
  SmallVector<int64_t> staticExtents;
  SmallVector<int64_t> staticStrides;
  for (unsigned axis : axes) {
    extents.push_back(emit.materialize(loopExtents[axis]));
    strides.push_back(emit.materialize(buffer.strides[axis]));
    // An extent is negative only after a guard that always fails.
    int64_t extent = loopExtents[axis].getConstant().value_or(-1);
    staticExtents.push_back(extent < 0 ? kDynamic : extent);
    staticStrides.push_back(buffer.strides[axis].getConstant().value_or(kDynamic));
  }
  auto layout = StridedLayoutAttr::get(emit.builder.getContext(), 0, staticStrides);
  return emit.makeView(MemRefType::get(staticExtents, buffer.element, layout), buffer.data, extents,
                       strides);
}

Value Emitter::getView(const Buffer &buffer) {
  return createView(*this, buffer, buffer.shape, llvm::to_vector(llvm::seq(buffer.getRank())));
}

static SmallVector<Value> combine(Emitter &emit, ArrayRef<NestOutput> outputs,
                                  SmallVector<Value> values,
                                  function_ref<Value(size_t output)> getOld) {
  for (auto [position, output] : llvm::enumerate(outputs)) {
    if (!output.combiner)
      continue;
    StringRef name = getCombinerOpName(*output.combiner);
    std::array operands = {getOld(position), values[position]};
    // Threads join their parts with this op too, so it must not fold away.
    values[position] = emit.isOnDevice
                           ? emit.builder
                                 .create(emit.location, emit.builder.getStringAttr(name), operands,
                                         output.buffer.element)
                                 ->getResult(0)
                           : emit.arrays().element(name, operands);
  }
  return values;
}

static void emitGeneric(Emitter &emit, ArrayRef<Buffer> operands, ArrayRef<NestOutput> outputs,
                        NestBody body) {
  OpBuilder &builder = emit.builder;
  Shape extents = getLoopExtents(operands);
  size_t inputCount = operands.size() - outputs.size();
  SmallVector<Value> values;
  SmallVector<AffineMap> maps;
  SmallVector<utils::IteratorType> iterators(extents.size(), utils::IteratorType::parallel);
  for (auto [position, buffer] : llvm::enumerate(operands)) {
    SmallVector<unsigned> axes;
    for (unsigned axis : llvm::seq(buffer.splatValue ? 0 : buffer.getRank())) {
      if (position >= inputCount && buffer.strides[axis].is(0))
        iterators[axis] = utils::IteratorType::reduction;
      else
        axes.push_back(axis);
    }
    values.push_back(buffer.splatValue ? buffer.splatValue
                                       : createView(emit, buffer, extents, axes));
    maps.push_back(
        AffineMap::getMultiDimMapWithTargets(extents.size(), axes, builder.getContext()));
  }

  ValueRange all = values;
  auto nest = linalg::GenericOp::create(
      builder, emit.location, all.take_front(inputCount), all.drop_front(inputCount), maps,
      iterators, [&](OpBuilder &, Location location, ValueRange elements) {
        linalg::YieldOp::create(
            builder, location,
            combine(emit, outputs, body(elements.take_front(inputCount)),
                    [&](size_t output) { return elements[inputCount + output]; }));
      });
  if (emit.isOnDevice)
    nest->setDiscardableAttr(kDeviceAttr, builder.getUnitAttr());
  // Any two positions may add to one entry of a table.
  if (llvm::any_of(*nest.getBody(), llvm::IsaPred<AccumulateOp, memref::StoreOp>))
    nest.setIteratorTypesAttr(builder.getArrayAttr(SmallVector<Attribute>(
        extents.size(),
        builder.getAttr<linalg::IteratorTypeAttr>(utils::IteratorType::reduction))));
}

void Emitter::emitNest(ArrayRef<Buffer> inputs, ArrayRef<NestOutput> outputs, NestBody body) {
  if (isOnDevice && splitByReducedAxes(*this, inputs, outputs, body))
    return;
  SmallVector<Buffer> operands(inputs);
  for (const NestOutput &output : outputs)
    operands.push_back(output.buffer);
  if (llvm::any_of(getLoopExtents(operands), [](Index n) { return n.is(0); }))
    return;
  dropUnitAxes(operands);

  if (operands[0].getRank() == 0 && isOnDevice) {
    emitKernel(*this, 1, [&](Value) { emitNest(inputs, outputs, body); });
    return;
  }
  if (operands[0].getRank() == 0) {
    auto elements = llvm::map_to_vector(inputs, [&](const Buffer &input) { return load(input); });
    SmallVector<Value> values = combine(*this, outputs, body(elements), [&](size_t output) {
      return load(outputs[output].buffer);
    });
    for (auto [value, output] : llvm::zip(values, outputs))
      store(value, output.buffer);
    return;
  }

  mergeAdjacentAxes(*this, operands);
  chooseVectorAxis(operands);
  // A linalg op takes its loop bounds from its memrefs, and a reduced output lacks some.
  std::optional<Storage> spill;
  if (llvm::all_of(inputs, std::mem_fn(&Buffer::splatValue)) &&
      llvm::any_of(operands.back().strides, [](Index stride) { return stride.is(0); })) {
    spill = clone(Buffer::splat(std::exchange(operands[0].splatValue, {}))).storage;
    operands[0].data = spill->base;
  }
  emitGeneric(*this, operands, outputs, body);
  if (spill)
    release(*spill);
}

void Emitter::copy(Buffer source, const Buffer &target, Update update) {
  if (source.getRank() == 0)
    source = Buffer::splat(load(source), target.shape);
  NestOutput output{target};
  if (update == Update::Add)
    output.combiner = Combiner::Add;
  emitNest(source, output, [](ValueRange elements) { return SmallVector<Value>(elements); });
}
