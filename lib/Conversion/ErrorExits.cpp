#include "ErrorExits.h"

#include "tgraph/Conversion/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace tgraph;

std::string tgraph::describePlace(Location location) {
  auto file = location->findInstanceOf<FileLineColLoc>();
  std::string place =
      file ? (file.getFilename().getValue() + ":" + Twine(file.getLine())).str() : "";
  llvm::replace(place, '\0', ' ');
  return place;
}

namespace {
/// Records that end in NUL, each kept once.
struct Table {
  struct Position {
    size_t ordinal, offset;
  };

  Position add(StringRef record) {
    auto [entry, isNew] = positions.try_emplace(record, Position{positions.size(), text.size()});
    if (isNew)
      text.append(record).push_back('\0');
    return entry->getValue();
  }

  Value emit(OpBuilder &builder, Location location, const Twine &name, SymbolTable &symbols) const {
    OpBuilder detached(builder.getContext());
    auto global = LLVM::GlobalOp::create(
        detached, location, LLVM::LLVMArrayType::get(builder.getI8Type(), text.size()),
        /*isConstant=*/true, LLVM::Linkage::Private, name.str(), builder.getStringAttr(text));
    symbols.insert(global);
    return LLVM::AddressOfOp::create(builder, location, global);
  }

  std::string text;
  llvm::StringMap<Position> positions;
};
} // namespace

/// The record that `tgraph_fail` reads.
static std::string describeSite(GuardOp guard, size_t place) {
  std::string site;
  for (StringRef field : {guard.getException(), guard.getMessage()}) {
    llvm::replace_copy(field, std::back_inserter(site), '\0', ' ');
    site.push_back('\0');
  }
  return site + std::to_string(place);
}

LogicalResult tgraph::expandGuards(FunctionOpInterface function, SymbolTable &symbols) {
  SmallVector<GuardOp> guards;
  function.walk([&](GuardOp guard) { guards.push_back(guard); });
  if (guards.empty())
    return success();
  OpBuilder builder(function.getContext());
  bool canLeave = function.getNumArguments() > 0 &&
                  isa<LLVM::LLVMPointerType>(function.getArgumentTypes()[0]) &&
                  function.getResultTypes() == ArrayRef<Type>(builder.getI32Type());
  for (GuardOp guard : guards)
    if (!canLeave || guard->getParentOp() != function)
      return guard.emitOpError("must be in the body of a function from a context to a status");

  Table sites;
  Table places;
  auto siteOffsets = llvm::map_to_vector(guards, [&](GuardOp guard) {
    return sites.add(describeSite(guard, places.add(describePlace(guard.getLoc())).ordinal)).offset;
  });
  Location location = function.getLoc();
  Type i64 = builder.getI64Type();
  auto integer = [&](Type type, int64_t value) -> Value {
    return LLVM::ConstantOp::create(builder, location, type, value);
  };
  Block *exit = builder.createBlock(&function.getFunctionBody(), function.end(), {i64, i64, i64},
                                    {location, location, location});
  Value site = offsetPointer(
      builder, location, sites.emit(builder, location, "sites_of_" + function.getName(), symbols),
      builder.getI8Type(), exit->getArgument(0));
  callExternal(builder, location, symbols, "tgraph_fail", {},
               {function.getArgument(0), site,
                places.emit(builder, location, kPlacesPrefix + function.getName(), symbols),
                exit->getArgument(1), exit->getArgument(2)});
  Value status = integer(builder.getI32Type(), 1);
  if (isa<func::FuncOp>(function))
    func::ReturnOp::create(builder, location, status);
  else
    LLVM::ReturnOp::create(builder, location, status);

  // From the back, so that each split moves only the ops up to the next guard.
  for (auto [guard, offset] : llvm::reverse(llvm::zip_equal(guards, siteOffsets))) {
    Block *before = guard->getBlock();
    Block *after = before->splitBlock(guard);
    builder.setInsertionPointToEnd(before);
    SmallVector<Value> report = {integer(i64, offset)};
    llvm::append_range(report, guard.getDetails().take_front(2));
    while (report.size() < exit->getNumArguments())
      report.push_back(LLVM::UndefOp::create(builder, location, i64));
    LLVM::CondBrOp::create(builder, guard.getLoc(), guard.getCondition(), after, ValueRange(), exit,
                           report, std::pair<uint32_t, uint32_t>(1U << 20, 1));
    guard.erase();
  }
  return success();
}
