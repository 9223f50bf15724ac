#include "Kernels.h"

#include "Analysis/Cost.h"
#include "Dialect/Utils/Axes.h"
#include "Dialect/Utils/Views.h"

using namespace tgraph;

std::optional<RowUse> RowUse::throughView() const {
  Operation *view = value.getDefiningOp();
  if (!arrangesAxes(view))
    return std::nullopt;
  std::optional<AxisSources> sources = axis ? traceAxis(view, *axis) : AxisSources(1);
  return sources ? std::optional(RowUse{view->getOperand(0), sources->front()}) : std::nullopt;
}

RowUse RowUse::getSource() const {
  RowUse use = *this;
  while (std::optional<RowUse> inner = use.throughView())
    use = *inner;
  return use;
}

/// Whether the runtime can cut the memory behind `use` into rows.
static bool canBeSplit(const RowUse &use) {
  RowUse source = use.getSource();
  return !source.axis || source.value.getDefiningOp<AllocOp>() ||
         (source.axis == 0 && !source.value.getDefiningOp<BroadcastOp>() &&
          getShape(source.value)[0] != 1);
}

/// Whether `value` is filled with zeros, which may carry checks.
static bool startsFromZero(Value value) {
  auto zeros = value.getDefiningOp<AllocOp>();
  Value fill = zeros ? zeros.getFill() : Value();
  while (auto check = fill ? fill.getDefiningOp<CheckOp>() : CheckOp())
    fill = check.getInput();
  return fill && matchScalar(fill) == 0;
}

static std::optional<Kernel> splitLoop(ElemwiseOp op, int64_t axis) {
  Kernel kernel{op};
  for (auto [position, input] : llvm::enumerate(op.getInputs())) {
    bool hasRows = getRank(input) > 0 && !op.isTable(position);
    kernel.operands.push_back({input, hasRows ? RowAxis(axis) : std::nullopt});
    if (hasRows && (!kernel.domain.value || getShape(input)[axis] != kDynamic))
      kernel.domain = kernel.operands.back();
  }
  for (unsigned result : llvm::seq(op.getNumResults())) {
    ReductionAttr reduction = op.getReduction(result);
    ArrayRef<int64_t> reduced = reduction ? reduction.getAxes() : ArrayRef<int64_t>();
    std::optional<Combiner> &combiner = kernel.combiners.emplace_back();
    if (op.getUpdatedTable(result))
      combiner = Combiner::Add;
    else if (llvm::is_contained(reduced, axis))
      combiner = reduction.getCombiner();
    else if (llvm::count_if(reduced, [&](int64_t other) { return other < axis; }) != axis)
      return std::nullopt;
    if (combiner && !TilesOp::findJoin(*combiner, getElementType(op.getResult(result))))
      return std::nullopt;
  }
  for (Operation &inner : *op.getBody())
    kernel.cost += estimateElementCost(&inner);
  kernel.cost += kArithmeticCost * (op.getNumOperands() + op.getNumResults());
  return kernel;
}

/// A batch of products that are each too small for BLAS's own threads splits into its members.
static SmallVector<Kernel, 2> splitBatchOfProducts(RoutineOp op) {
  constexpr int64_t kMaxWork = 1 << 21;
  constexpr double kTermCost = 0.04;
  auto work = llvm::to_vector(getShape(op.getOperand(2)).take_back(2));
  work.push_back(getShape(op.getOperand(3)).back());
  if (getStaticSize(work).value_or(INT64_MAX) > kMaxWork)
    return {};
  Kernel kernel{op};
  for (auto [operand, argument] : llvm::zip(op.getInputs(), op.getSignature().operands))
    kernel.operands.push_back(
        {operand, getRank(operand) > argument.getCoreRank() ? RowAxis(0) : std::nullopt});
  kernel.combiners = {std::nullopt};
  kernel.domain = kernel.operands[2];
  kernel.cost = kTermCost * static_cast<double>(work.back());
  return {kernel};
}

/// The ways to split `c = alpha * a @ b + beta * c`, if that is a product with a vector.
static SmallVector<Kernel, 2> splitProduct(RoutineOp op) {
  if (!op.is(RoutineKind::Gemm))
    return {};
  if (op.getBatchRank() > 0)
    return splitBatchOfProducts(op);
  auto split = [&](RowAxis c, RowAxis a, RowAxis b, unsigned matrix) {
    Kernel kernel{op};
    for (auto [operand, axis] :
         llvm::zip(op.getInputs(), std::array<RowAxis, 5>{{{}, {}, c, a, b}}))
      kernel.operands.push_back({operand, axis});
    kernel.combiners = {c ? std::nullopt : std::optional(Combiner::Add)};
    kernel.domain = kernel.operands[matrix];
    kernel.cost = kProductCost;
    return kernel;
  };
  bool isColumn = getShape(op.getOperand(4))[1] == 1;
  SmallVector<Kernel, 2> ways;
  if (isColumn)
    ways.push_back(split(0, 0, {}, 3));
  if ((isColumn || getShape(op.getOperand(3))[0] == 1) && startsFromZero(op.getOperand(2)))
    ways.push_back(split({}, 1, 0, isColumn ? 3 : 4));
  return ways;
}

/// `any` or `all` of an array, which stops early if it is left whole.
static bool isBareSearch(ElemwiseOp loop) {
  return loop.getNumResults() == 1 && isBool(loop.getResultTypes()[0]) &&
         loop.getBody()->without_terminator().empty();
}

std::optional<Kernel> Kernel::of(Operation *op) {
  SmallVector<Kernel, 2> ways;
  if (auto call = dyn_cast<RoutineOp>(op))
    ways = splitProduct(call);
  if (auto loop = dyn_cast<ElemwiseOp>(op); loop && !isBareSearch(loop)) {
    unsigned rank = getRank(*llvm::max_element(
        loop.getMappedInputs(), [](Value a, Value b) { return getRank(a) < getRank(b); }));
    for (int64_t axis : llvm::seq(rank))
      if (std::optional<Kernel> kernel = splitLoop(loop, axis))
        ways.push_back(*kernel);
  }
  llvm::erase_if(ways,
                 [](const Kernel &kernel) { return !llvm::all_of(kernel.operands, canBeSplit); });
  // A dynamic extent counts as longer than any other.
  const Kernel *longest = llvm::max_element(ways, [](const Kernel &a, const Kernel &b) {
    return static_cast<uint64_t>(getShape(a.domain.value)[*a.domain.axis]) <
           static_cast<uint64_t>(getShape(b.domain.value)[*b.domain.axis]);
  });
  return ways.empty() ? std::nullopt : std::optional(*longest);
}
