#include "RuleLog.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using tgraph::RuleLog;

RuleLog::RuleLog() {
  if (const char *names = std::getenv(kDebugRulesVariable))
    llvm::SplitString(names, wanted, ", ");
}

void RuleLog::noteSuccess(StringRef rule, Location location) const {
  if (!wanted.empty())
    report(rule, location, "fired", [](Diagnostic &) {});
}

void RuleLog::report(StringRef rule, Location location, StringRef outcome,
                     function_ref<void(Diagnostic &)> explain) const {
  if (!llvm::is_contained(wanted, rule) && !llvm::is_contained(wanted, "all"))
    return;
  Diagnostic line(location, DiagnosticSeverity::Remark);
  if (auto place = location->findInstanceOf<FileLineColLoc>())
    line << place.getFilename().getValue() << ":" << place.getLine() << ": ";
  line << "'" << rule << "' " << outcome;
  explain(line);
  // In one piece, since functions may be simplified in parallel.
  llvm::errs() << line.str() + "\n";
}
