// Each op of a batch gets one more axis. One that cannot runs in a loop over the members, and so
// does the whole body if the members of some value could differ in shape.

#include "Dialect/Utils/Remarks.h"
#include "Requests.h"
#include "Sweeps.h"
#include "Transforms/Utils/Loop.h"
#include "Vectorizer.h"

using namespace tgraph;

static SmallVector<Value> getAllValues(Block &body) {
  SmallVector<Value> values;
  body.walk([&](Block *block) {
    llvm::append_range(values, block->getArguments());
    for (Operation &op : *block)
      llvm::append_range(values, op.getResults());
  });
  return values;
}

/// Stacks what `buildRows` gives for each row of `sequences`.
static ResultRange mapRows(ArrayBuilder &arrays, Value count, ValueRange sequences,
                           SmallVector<ScanOperands::Output> outputs, LinearMap buildRows) {
  ScanOp loop = arrays.scan({count, sequences, {}, std::move(outputs)});
  {
    OpBuilder::InsertionGuard guard(arrays.builder);
    arrays.builder.setInsertionPointToEnd(loop.getBody());
    arrays.next({}, buildRows(loop.getSequenceArgs()));
  }
  refineTypes(arrays.builder, loop);
  return loop.getOutputs();
}

static Dependence findVariation(Block &body) {
  // A rule of a derivative is applied to each member's own.
  auto isStart = [&](Value value) {
    return isa<BlockArgument>(value) &&
           (value.getParentBlock() == &body ||
            (isa<CustomDerivativeOp>(value.getParentBlock()->getParentOp()) &&
             body.findAncestorOpInBlock(*value.getParentBlock()->getParentOp())));
  };
  return {body, getAllValues(body), isStart, Dependence::Through::Elements};
}

Vectorizer::Vectorizer(ArrayBuilder &arrays, Block &body, Value count, bool areLast)
    : members(arrays, count, areLast), arrays(arrays), mayVary(findVariation(body)) {
  // Members with long rows fill the lanes with those.
  constexpr int64_t kMaxShortRow = 256;
  body.walk([&](ScanOp scan) {
    if (!mayVary.contains(scan.getNext().getUntil()))
      return;
    hasOwnSteps = true;
    members.areLast |= llvm::all_of(scan.getInits(), [](Value init) {
      return getStaticSize(getShape(init)).value_or(0) <= kMaxShortRow;
    });
  });
}

LogicalResult Vectorizer::add(Block &block) {
  llvm::SaveAndRestore location(arrays.location);
  return success(
      llvm::all_of(block.without_terminator(), [&](Operation &op) { return succeeded(add(&op)); }));
}

/// A masked op runs for members that do not need it, which is too much to ask of a host.
static bool callsHost(Operation *op) {
  return op->walk([](ForeignOp) { return WalkResult::interrupt(); }).wasInterrupted();
}

LogicalResult Vectorizer::add(Operation *op) {
  arrays.location = op->getLoc();
  llvm::SetVector<Value> stacked(llvm::from_range, op->getOperands());
  if (op->getNumRegions() > 0)
    stacked.insert_range(getCaptures(op));
  stacked.remove_if([&](Value value) { return !isStacked(value); });
  if (stacked.empty()) {
    refineTypes(arrays.builder, arrays.builder.clone(*op, stacks));
    return success();
  }
  if (!canStack(op->getResults()))
    return failure();
  if (auto branch = dyn_cast<IfElseOp>(op); branch && !isStacked(branch.getCondition()))
    return addBranch(branch);
  if (auto scan = dyn_cast<ScanOp>(op); scan && !isStacked(scan.getSteps())) {
    if (!mayVary.contains(scan.getNext().getUntil()))
      return addLoop(scan);
    if (scan.getOutputs().empty() && !llvm::is_contained(scan.getResizable(), true) &&
        !callsHost(scan))
      return addStoppingLoop(scan);
  }
  if (hasOwnSteps) {
    if (auto branch = dyn_cast<IfElseOp>(op); branch && !callsHost(branch))
      return addMaskedBranch(branch);
    if (auto custom = dyn_cast<CustomDerivativeOp>(op))
      return addRules(custom);
    if (auto read = dyn_cast<SubtensorOp>(op); read && succeeded(addOwnRow(read)))
      return success();
  }
  SmallVector<Value> results =
      members.build(op, llvm::map_to_vector(op->getOperands(),
                                            [&](Value v) { return stacks.lookupOrDefault(v); }));
  stacks.map(op->getResults(), results);
  return results.empty() ? addByMember(op, stacked.getArrayRef()) : success();
}

LogicalResult Vectorizer::addBranch(IfElseOp op) {
  bool hasFailed = false;
  auto addRegion = [&](unsigned region) {
    YieldOp yield = op.getYield(region);
    hasFailed = hasFailed || failed(add(*yield->getBlock()));
    SmallVector<Value> values;
    for (auto [value, result] : llvm::zip(yield.getValues(), op.getResults()))
      values.push_back(hasFailed ? result : getFor(value, result));
    return values;
  };
  stacks.map(op.getResults(), arrays.ifElse(
                                  stacks.lookupOrDefault(op.getCondition()),
                                  [&] { return addRegion(0); }, [&] { return addRegion(1); }));
  return failure(hasFailed);
}

LogicalResult Vectorizer::addLoop(ScanOp op) {
  Loop loop(op);
  // The steps come before the members.
  auto swapFirstAxes = [&](Value stack) {
    return members.areLast ? stack : arrays.dimshuffle(stack, getFrontOrder(1, getRank(stack)));
  };
  auto getRows = [&](Value rows, Value role) {
    return rows && mayVary.contains(role) ? swapFirstAxes(getStack(rows))
                                          : stacks.lookupOrDefault(rows);
  };
  auto getType = [&](Value value, Value role) {
    return mayVary.contains(role) ? members.getStackType(value.getType()) : value.getType();
  };
  ScanOperands operands{stacks.lookupOrDefault(loop.steps)};
  for (auto [tensor, row] : loop.sequences)
    operands.sequences.push_back(getRows(tensor, row));
  for (const Loop::Carry &carry : loop.carries)
    operands.carries.push_back(
        {getFor(carry.init, carry.argument),
         carry.isResizable ? getType(carry.argument, carry.argument) : Type()});
  for (const Loop::Output &output : loop.outputs)
    operands.outputs.push_back(
        {getType(output.row, output.result), getRows(output.prefix, output.result), output.window});

  ScanOp together = arrays.scan(operands);
  stacks.map(op.getBody()->getArguments(), together.getBody()->getArguments());
  {
    OpBuilder::InsertionGuard guard(arrays.builder);
    arrays.builder.setInsertionPointToEnd(together.getBody());
    if (failed(add(*op.getBody())))
      return failure();
    auto next = llvm::map_to_vector(
        loop.carries, [&](const Loop::Carry &carry) { return getFor(carry.next, carry.argument); });
    auto rows = llvm::map_to_vector(loop.outputs, [&](const Loop::Output &output) {
      return getFor(output.row, output.result);
    });
    arrays.next(next, rows, stacks.lookupOrDefault(loop.until));
  }
  refineTypes(arrays.builder, together);
  stacks.map(op.getFinalCarries(), together.getFinalCarries());
  for (auto [output, rows] : llvm::zip(op.getOutputs(), together.getOutputs())) {
    if (!mayVary.contains(output)) {
      stacks.map(output, rows);
      continue;
    }
    // With no steps, the rows would not show how many members there are.
    Value stack = swapFirstAxes(rows);
    SmallVector<Value> extents = arrays.dims(stack);
    size_t axis = members.areLast ? extents.size() - 1 : 0;
    extents[axis] = members.count;
    stacks.map(output, getShape(stack)[axis] == kDynamic ? arrays.reshape(stack, extents) : stack);
  }
  return success();
}

/// Whether the shapes of `op`'s results follow from those of its operands and from shared numbers.
bool Vectorizer::hasSharedShapes(Operation *op) {
  if (auto read = dyn_cast<SubtensorOp>(op))
    return llvm::none_of(read.getSubscripts(), [&](const Subscript &subscript) {
      return llvm::any_of(std::array{subscript.start, subscript.stop, subscript.step},
                          [&](Value bound) { return bound && isStacked(bound); });
    });
  auto isOwnNumber = [&](Value operand) {
    return getRank(operand) == 0 && !isFloat(operand) && isStacked(operand);
  };
  return isa<IncSubtensorOp, CheckOp, CustomDerivativeOp>(op) ||
         (isa<ShapedOp>(op) && op->getNumRegions() == 0 &&
          llvm::none_of(op->getOperands(), isOwnNumber));
}

LogicalResult Vectorizer::addByMember(Operation *op, ValueRange stacked) {
  bool isStatic = llvm::all_of(op->getResults(), [](Value result) {
    return isArrayType(result.getType()) && getStaticSize(getShape(result));
  });
  if (!isStatic && !hasSharedShapes(op))
    return failure();
  SmallVector<Value> used = op->getOperands();
  used.append(getCaptures(op));
  auto copyOn = [&](ValueRange rows) {
    IRMapping copies;
    for (Value value : used)
      copies.map(value, stacks.lookupOrDefault(value));
    copies.map(stacked, rows);
    return SmallVector<Value>(arrays.builder.clone(*op, copies)->getResults());
  };
  auto sequences =
      llvm::map_to_vector(stacked, [&](Value value) { return members.moveFirst(getStack(value)); });

  // An empty batch gets its shape from a copy on zeros, which is then dropped.
  SmallVector<ScanOperands::Output> outputs;
  for (Value model : copyOn(llvm::map_to_vector(sequences, [&](Value stack) {
         return arrays.alloc(arrays.number(0, stack), ValueRange(arrays.dims(stack)).drop_front());
       }))) {
    SmallVector<Value> extents = arrays.dims(model);
    extents.insert(extents.begin(), arrays.index(0));
    outputs.push_back({model.getType(), arrays.alloc(arrays.number(0, model), extents)});
  }
  for (auto [result, rows] :
       llvm::zip(op->getResults(), mapRows(arrays, members.count, sequences, outputs, copyOn)))
    stacks.map(result, members.moveBack(rows));
  return success();
}

/// The slowest member of a strip holds up only that, and a strip's state stays in cache.
static constexpr int64_t kStripMembers = 64;

static bool needsStrips(BatchOp op) {
  int64_t count = getShape(op.getInputs()[0])[0];
  return (count == kDynamic || count > 2 * kStripMembers) &&
         llvm::all_of(op.getBody()->back().getOperands(),
                      [](Value row) { return getStaticSize(getShape(row)).has_value(); });
}

/// A loop around a smaller batch. The last member fills up the last strip.
static SmallVector<Value> runInStrips(ArrayBuilder &arrays, BatchOp op, ValueRange inputs) {
  Value count = arrays.dim(inputs[0], 0);
  Value width = arrays.index(kStripMembers);
  Value last = arrays.make<SubOp>(count, arrays.index(1));
  Value strips = arrays.make<FloorDivOp>(arrays.make<AddOp>(last, width), width);
  Value padded = arrays.make<MulOp>(strips, width);
  Value positions =
      arrays.reshape(arrays.make<MinimumOp>(arrays.iota(padded), last), {strips, width});
  auto sequences =
      llvm::map_to_vector(inputs, [&](Value input) { return arrays.gather(input, positions); });
  auto outputs = llvm::map_to_vector(op.getBody()->back().getOperands(), [&](Value row) {
    SmallVector<int64_t> shape = {kStripMembers};
    llvm::append_range(shape, getShape(row));
    return ScanOperands::Output{getArrayType(shape, getElementType(row))};
  });
  ResultRange stacks = mapRows(arrays, strips, sequences, outputs, [&](ValueRange strip) {
    return SmallVector<Value>(buildBatch(arrays, strip, [&](ValueRange rows) {
                                return copyBlock(arrays, *op.getBody(), rows);
                              }).getResults());
  });
  return llvm::map_to_vector(stacks, [&](Value stack) {
    SmallVector<Value> extents(llvm::drop_begin(arrays.dims(stack)));
    extents[0] = padded;
    return arrays.subtensor(arrays.reshape(stack, extents), Subscript::slice({}, count));
  });
}

FailureOr<SmallVector<Value>> tgraph::expandRequest(ArrayBuilder &arrays, BatchOp op) {
  Block &body = *op.getBody();
  Value count = arrays.dim(op.getInputs()[0], 0);
  auto inputs = llvm::map_to_vector(op.getInputs(), [&](Value input) {
    return arrays.specifyShape(input, 0, count, "ValueError");
  });

  Vectorizer vectorizer(arrays, body, count, op.getMembersLast());
  if (vectorizer.hasOwnSteps && needsStrips(op))
    return runInStrips(arrays, op, inputs);
  Block attempt;
  arrays.builder.setInsertionPointToEnd(&attempt);
  Members &members = vectorizer.members;
  for (auto [argument, input] : llvm::zip(body.getArguments(), inputs))
    vectorizer.stacks.map(argument, members.moveBack(input));
  if (succeeded(vectorizer.add(body))) {
    auto results = llvm::map_to_vector(body.back().getOperands(), [&](Value value) {
      return members.moveFirst(vectorizer.getStack(value));
    });
    op->getBlock()->getOperations().splice(op->getIterator(), attempt.getOperations());
    arrays.builder.setInsertionPoint(op);
    return results;
  }

  remarkLimit(op, "the members of a batch run one at a time, as they may differ in shape");
  arrays.builder.setInsertionPoint(op);
  auto outputs = llvm::map_to_vector(body.back().getOperandTypes(),
                                     [](Type row) { return ScanOperands::Output{row}; });
  return SmallVector<Value>(mapRows(arrays, count, inputs, outputs, [&](ValueRange rows) {
    return copyBlock(arrays, body, rows);
  }));
}
