#include "tgraph-c/Dialect.h"

#include "mlir-c/Pass.h"

#include <gtest/gtest.h>

static void append(MlirStringRef part, void *text) {
  static_cast<std::string *>(text)->append(part.data, part.length);
}

TEST(CApiDialect, RunsAPassAsMlirsBindingsWould) {
  MlirDialectHandle handle = mlirGetDialectHandle__tgraph__();
  MlirStringRef name = mlirDialectHandleGetNamespace(handle);
  EXPECT_EQ(std::string(name.data, name.length), "tgraph");
  mlirRegisterTGraphPasses();
  mlirRegisterTGraphPasses();

  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  tgraphRegisterDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, /*threadingEnabled=*/false);
  EXPECT_FALSE(mlirDialectIsNull(mlirDialectHandleLoadDialect(handle, context)));
  MlirModule module = mlirModuleCreateParse(context, mlirStringRefCreateFromCString(R"(
      func.func @main(%x: f64) -> f64 {
        %p = tgraph.sigmoid %x : f64
        %y = tgraph.log %p : f64
        return %y : f64
      })"));
  MlirPassManager manager = mlirPassManagerCreate(context);
  std::string text;
  MlirStringRef pipeline =
      mlirStringRefCreateFromCString("builtin.module(tgraph-pipeline{stop-after=stabilize})");
  ASSERT_TRUE(mlirLogicalResultIsSuccess(
      mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(manager), pipeline, append, &text)))
      << text;
  ASSERT_TRUE(
      mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module))));
  mlirOperationPrint(mlirModuleGetOperation(module), append, &text);
  EXPECT_NE(text.find("tgraph.softplus"), std::string::npos) << text;

  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
}
