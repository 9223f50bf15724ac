#include "ErrorExits.h"

using namespace tgraph;

/// The record that `tgraph_fail` reads.
static std::string describeSite(GuardOp guard) {
  std::string place;
  if (auto file = guard.getLoc()->findInstanceOf<FileLineColLoc>())
    place = (file.getFilename().getValue() + ":" + Twine(file.getLine())).str();
  std::string site;
  for (StringRef field : {guard.getException(), guard.getMessage(), StringRef(place)}) {
    llvm::replace_copy(field, std::back_inserter(site), '\0', ' ');
    site.push_back('\0');
  }
  return site;
}

void tgraph::expandGuards(LLVM::LLVMFuncOp function, SymbolTable &symbols) {
  SmallVector<GuardOp> guards;
  function.walk([&](GuardOp guard) { guards.push_back(guard); });
  if (guards.empty())
    return;

  std::string sites;
  llvm::StringMap<int64_t> offsets;
  auto siteOffsets = llvm::map_to_vector(guards, [&](GuardOp guard) {
    auto [entry, isNew] = offsets.try_emplace(describeSite(guard), sites.size());
    if (isNew)
      sites += entry->getKey();
    return entry->getValue();
  });
  OpBuilder builder(function.getContext());
  Location location = function.getLoc();
  auto table = LLVM::GlobalOp::create(
      builder, location, LLVM::LLVMArrayType::get(builder.getI8Type(), sites.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, ("sites_of_" + function.getName()).str(),
      builder.getStringAttr(sites));
  symbols.insert(table);

  Type i64 = builder.getI64Type();
  auto integer = [&](Type type, int64_t value) -> Value {
    return LLVM::ConstantOp::create(builder, location, type, value);
  };
  Block *exit = builder.createBlock(&function.getBody(), function.end(), {i64, i64, i64},
                                    {location, location, location});
  Value site = offsetPointer(builder, location, LLVM::AddressOfOp::create(builder, location, table),
                             builder.getI8Type(), exit->getArgument(0));
  callExternal(builder, location, symbols, "tgraph_fail", {},
               {function.getArgument(0), site, exit->getArgument(1), exit->getArgument(2)});
  LLVM::ReturnOp::create(builder, location, integer(builder.getI32Type(), 1));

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
}
