// PyTensor's Scan reads and writes rows of whole buffers. Here each tap is a carry, and the buffer
// is an output whose prefix is its first rows. Only a buffer written in place stays a tensor.

#include "tgraph/Import/GraphBuilder.h"

using namespace tgraph;

/// How many rows lie before the first step's own.
static int64_t getDepth(const TappedScan::Buffer &buffer) {
  return -*llvm::min_element(buffer.readTaps);
}

/// Fits `rows` to a buffer with `spare` rows more than a full run needs: a short buffer keeps the
/// last rows, and a long one ends in zeros. `capacity` is its length.
static Value fitToBuffer(ArrayBuilder &arrays, Value rows, Value capacity, Value spare) {
  Value zero = arrays.index(0);
  auto refit = [&]() -> SmallVector<Value> {
    SmallVector<Value> extents = arrays.dims(rows);
    Value first = arrays.make<MaximumOp>(arrays.make<SubOp>(extents[0], capacity), zero);
    Value isShort = arrays.make<LeOp>(capacity, extents[0]);
    Value kept = arrays.subtensor(rows, Subscript::slice(first, {}));
    // After an early stop, the buffer loses as many rows as there were steps left.
    Value length = arrays.make<SelectOp>(isShort, capacity, arrays.make<AddOp>(extents[0], spare));
    extents[0] = arrays.make<MaximumOp>(spare, zero);
    Value padded = arrays.join({kept, arrays.alloc(arrays.number(0, rows), extents)}, 0);
    return {arrays.subtensor(padded, Subscript::slice({}, arrays.make<MaximumOp>(length, zero)))};
  };
  return arrays.ifElse(
      arrays.make<EqOp>(spare, zero), [&] { return SmallVector<Value>{rows}; }, refit)[0];
}

SmallVector<Value> GraphBuilder::tappedScan(const TappedScan &loop, BodyBuilder buildBody) {
  ScanOperands operands{toIndex(loop.steps), loop.sequences};
  SmallVector<Value> spareRows;
  SmallVector<Value> capacities;
  auto addOutput = [&](Type rowType, Value prefix, int64_t depth, Value length) {
    operands.outputs.push_back({rowType, prefix});
    capacities.push_back(toIndex(length));
    spareRows.push_back(make<SubOp>(capacities.back(), make<AddOp>(operands.steps, index(depth))));
  };
  for (const TappedScan::Buffer &buffer : loop.buffers) {
    if (!buffer.writeTaps.empty()) {
      operands.carries.push_back({buffer.rows});
      continue;
    }
    int64_t depth = getDepth(buffer);
    Value head =
        buffer.unwritten ? buffer.rows : subtensor(buffer.rows, Subscript::slice({}, index(depth)));
    Value prefix = specifyShape(head, 0, index(depth), "ValueError");
    for (int64_t position : llvm::seq(depth))
      operands.carries.push_back({row(prefix, position)});
    addOutput(getRowType(prefix.getType()), prefix, depth,
              buffer.unwritten ? make<AddOp>(toIndex(buffer.unwritten), index(depth))
                               : dim(buffer.rows, 0));
  }
  for (auto [init, type] : loop.states)
    operands.carries.push_back({init, getStaticSize(getShape(type)) ? Type() : type});
  for (auto [length, rowType] : loop.stacks)
    addOutput(rowType, {}, 0, length);

  ScanOp op = scan(operands);
  {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(op.getBody());
    auto tapAt = [&](const TappedScan::Buffer &buffer, int64_t tap) {
      return Subscript::at(make<AddOp>(op.getStepIndex(), index(getDepth(buffer) + tap)));
    };

    SmallVector<Value> inputs(op.getSequenceArgs());
    ValueRange carried = op.getCarryArgs();
    for (const TappedScan::Buffer &buffer : loop.buffers) {
      bool isInPlace = !buffer.writeTaps.empty();
      for (int64_t tap : buffer.readTaps)
        inputs.push_back(isInPlace ? subtensor(carried[0], tapAt(buffer, tap))
                                   : carried[getDepth(buffer) + tap]);
      carried = carried.drop_front(isInPlace ? 1 : getDepth(buffer));
    }
    llvm::append_range(inputs, carried);

    Location loopLocation = location;
    SmallVector<Value> outputs = buildBody(inputs);
    location = loopLocation;

    SmallVector<Value> carries;
    SmallVector<Value> rows;
    const Value *output = outputs.begin();
    for (const TappedScan::Buffer &buffer : loop.buffers) {
      ValueRange old = op.getCarryArgs().drop_front(carries.size());
      if (buffer.writeTaps.empty()) {
        llvm::append_range(carries, old.slice(1, getDepth(buffer) - 1));
        carries.push_back(rows.emplace_back(cast(*output++, getElementType(old[0]))));
        continue;
      }
      Value &written = carries.emplace_back(old[0]);
      for (int64_t tap : buffer.writeTaps)
        written = incSubtensor(Update::Set, written, tapAt(buffer, tap),
                               cast(*output++, getElementType(written)));
    }
    rows.append(output, output + loop.stacks.size());
    output += loop.stacks.size();
    carries.append(output, output + loop.states.size());
    next(carries, rows, loop.stops ? toBool(outputs.back()) : Value());
  }
  refineTypes(builder, op);

  // Buffers written in place come first, among the carries and among the results.
  size_t inPlace = loop.buffers.size() + loop.stacks.size() - operands.outputs.size();
  SmallVector<Value> results(op.getFinalCarries().take_front(inPlace));
  for (auto [rows, capacity, spare] : llvm::zip(op.getOutputs(), capacities, spareRows))
    results.push_back(fitToBuffer(*this, rows, capacity, spare));
  llvm::append_range(results, op.getFinalCarries().take_back(loop.states.size()));
  return results;
}
