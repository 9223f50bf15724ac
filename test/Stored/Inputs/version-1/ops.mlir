module {
  func.func @elements(%arg0: f64, %arg1: i64, %arg2: i1) {
    %0 = tgraph.add %arg0, %arg0 : f64
    %1 = tgraph.mul %arg0, %arg0 : f64
    %2 = tgraph.sub %arg0, %arg0 : f64
    %3 = tgraph.div %arg0, %arg0 : f64
    %4 = tgraph.floor_div %arg0, %arg0 : f64
    %5 = tgraph.mod %arg0, %arg0 : f64
    %6 = tgraph.pow %arg0, %arg0 : f64
    %7 = tgraph.maximum %arg0, %arg0 : f64
    %8 = tgraph.minimum %arg0, %arg0 : f64
    %9 = tgraph.neg %arg0 : f64
    %10 = tgraph.abs %arg0 : f64
    %11 = tgraph.sign %arg0 : f64
    %12 = tgraph.lt %arg0, %arg0 : (f64, f64) -> i1
    %13 = tgraph.le %arg0, %arg0 : (f64, f64) -> i1
    %14 = tgraph.eq %arg0, %arg0 : (f64, f64) -> i1
    %15 = tgraph.ne %arg0, %arg0 : (f64, f64) -> i1
    %16 = tgraph.isnan %arg0 : (f64) -> i1
    %17 = tgraph.isinf %arg0 : (f64) -> i1
    %18 = tgraph.and %arg1, %arg1 : i64
    %19 = tgraph.or %arg1, %arg1 : i64
    %20 = tgraph.xor %arg1, %arg1 : i64
    %21 = tgraph.not %arg1 : i64
    %22 = tgraph.select %arg2, %arg0, %arg0 : (i1, f64, f64) -> f64
    %23 = tgraph.cast %arg0 : (f64) -> f32
    %24 = tgraph.floor %arg0 : f64
    %25 = tgraph.ceil %arg0 : f64
    %26 = tgraph.trunc %arg0 : f64
    %27 = tgraph.round_even %arg0 : f64
    %28 = tgraph.round_away %arg0 : f64
    %29 = tgraph.round_half %arg0 : f64
    %30 = tgraph.sqrt %arg0 : f64
    %31 = tgraph.exp %arg0 : f64
    %32 = tgraph.exp2 %arg0 : f64
    %33 = tgraph.expm1 %arg0 : f64
    %34 = tgraph.log %arg0 : f64
    %35 = tgraph.log2 %arg0 : f64
    %36 = tgraph.log10 %arg0 : f64
    %37 = tgraph.log1p %arg0 : f64
    %38 = tgraph.sigmoid %arg0 : f64
    %39 = tgraph.softplus %arg0 : f64
    %40 = tgraph.log1mexp %arg0 : f64
    %41 = tgraph.sin %arg0 : f64
    %42 = tgraph.cos %arg0 : f64
    %43 = tgraph.tan %arg0 : f64
    %44 = tgraph.asin %arg0 : f64
    %45 = tgraph.acos %arg0 : f64
    %46 = tgraph.atan %arg0 : f64
    %47 = tgraph.atan2 %arg0, %arg0 : f64
    %48 = tgraph.sinh %arg0 : f64
    %49 = tgraph.cosh %arg0 : f64
    %50 = tgraph.tanh %arg0 : f64
    %51 = tgraph.asinh %arg0 : f64
    %52 = tgraph.acosh %arg0 : f64
    %53 = tgraph.atanh %arg0 : f64
    %54 = tgraph.erf %arg0 : f64
    %55 = tgraph.erfc %arg0 : f64
    %56 = tgraph.erfcx %arg0 : f64
    %57 = tgraph.erfinv %arg0 : f64
    %58 = tgraph.erfcinv %arg0 : f64
    %59 = tgraph.ndtri_exp %arg0 : f64
    %60 = tgraph.owens_t %arg0, %arg0 : f64
    %61 = tgraph.gamma %arg0 : f64
    %62 = tgraph.lgamma %arg0 : f64
    %63 = tgraph.digamma %arg0 : f64
    %64 = tgraph.polygamma %arg0, %arg0 : f64
    %65 = tgraph.gammainc %arg0, %arg0 : f64
    %66 = tgraph.gammaincc %arg0, %arg0 : f64
    %67 = tgraph.gammaincinv %arg0, %arg0 : f64
    %68 = tgraph.gammainccinv %arg0, %arg0 : f64
    %69 = tgraph.betainc %arg0, %arg0, %arg0 : f64
    %70 = tgraph.betaincinv %arg0, %arg0, %arg0 : f64
    %71 = tgraph.j0 %arg0 : f64
    %72 = tgraph.j1 %arg0 : f64
    %73 = tgraph.jv %arg0, %arg0 : f64
    %74 = tgraph.i0 %arg0 : f64
    %75 = tgraph.i1 %arg0 : f64
    %76 = tgraph.ive %arg0, %arg0 : f64
    %77 = tgraph.kve %arg0, %arg0 : f64
    %78 = tgraph.hyp2f1 %arg0, %arg0, %arg0, %arg0 : f64
    return
  }
  func.func @tensors(%arg0: f64, %arg1: i64, %arg2: tensor<2x?xf64>, %arg3: tensor<?xi64>, %arg4: ui8) {
    %cst = tgraph.constant dense<[1, 2]> : tensor<2xi64>
    %0 = tgraph.add %arg0, %arg2, %arg2 : (f64, tensor<2x?xf64>, tensor<2x?xf64>) -> tensor<2x?xf64>
    %1 = tgraph.floor_div %arg4, %arg4 : ui8
    %2 = tgraph.alloc %arg0 to [%arg1] : f64 -> tensor<?xf64>
    %3 = tgraph.iota %arg1 : tensor<?xi64>
    %4 = tgraph.make_vector(%arg0, %arg0) : (f64, f64) -> tensor<2xf64>
    %5 = tgraph.dimshuffle %arg2 [1, x, 0] : tensor<2x?xf64> -> tensor<?x1x2xf64>
    %6 = tgraph.broadcast %5 axes [1] to [%arg1] : tensor<?x1x2xf64> -> tensor<?x?x2xf64>
    %7 = tgraph.reshape %arg2 to [%arg1] : tensor<2x?xf64> -> tensor<?xf64>
    %8 = tgraph.join %7, %4 along 0 : (tensor<?xf64>, tensor<2xf64>) -> tensor<?xf64>
    %9 = tgraph.dim %arg2[1] : tensor<2x?xf64>
    %10 = tgraph.shape %arg2 : tensor<2x?xf64> -> tensor<2xi64>
    %11 = tgraph.shape_cast %arg2 : tensor<2x?xf64> -> tensor<2x2xf64>
    %12 = tgraph.dot %11, %arg2 : (tensor<2x2xf64>, tensor<2x?xf64>) -> tensor<2x?xf64>
    %13 = tgraph.reduce %arg2 <maximum over [0, 1]> : tensor<2x?xf64> -> f64
    %14 = tgraph.subtensor %arg2[%arg1, %arg1::%arg1] : tensor<2x?xf64> -> tensor<?xf64>
    %15 = tgraph.inc_subtensor %arg2[:, :%arg1] add %arg0 : (tensor<2x?xf64>, f64) -> tensor<2x?xf64>
    %16 = tgraph.gather %arg2[%arg3, %arg3] : (tensor<2x?xf64>, tensor<?xi64>, tensor<?xi64>) -> tensor<?xf64>
    %17 = tgraph.scatter %7[%arg3] set %16 : (tensor<?xf64>, tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
    return
  }
  func.func @control(%arg0: i64, %arg1: tensor<1xf64>, %arg2: !tgraph.rng, %arg3: i1) {
    %0:3 = tgraph.scan %arg4 < %arg0 sequences(%arg5 = %arg1 : tensor<1xf64>) carries(%arg6 = %arg1 : tensor<1xf64> as tensor<?xf64> resizable, %arg7 = %arg2 : !tgraph.rng) outputs(tensor<?xf64> after %arg1 : tensor<1xf64> last 3) {
      %next, %draws = tgraph.random "normal"(%arg5, %arg5) size [%arg4] from %arg7 : (f64, f64) -> tensor<?xf64>
      %1 = tgraph.ifelse %arg3 -> f64 {
        %2 = tgraph.check %arg5 if %arg3 else "ValueError" "step {0}"(%arg4) : f64 -> f64
        tgraph.yield %2 : f64
      } else {
        %2:2 = tgraph.foreign 0 "Search"(%arg6) : (tensor<?xf64>) -> (!tgraph.object, f64)
        tgraph.yield %2#1 : f64
      }
      tgraph.next carries(%draws, %next : tensor<?xf64>, !tgraph.rng) rows(%1 : f64) until %arg3
    }
    return
  }
  func.func @lists(%arg0: f64, %arg1: f64) -> (i64, f64, i64, i64) {
    %c1 = tgraph.constant 1 : i64
    %cst = tgraph.constant dense<[3, 1, 2]> : tensor<3xi64>
    %0 = tgraph.list.make(%arg0, %arg1) : (f64, f64) -> !tgraph.list<f64>
    %1 = tgraph.list.splice %0[%c1:%c1] = %0 : !tgraph.list<f64>
    %2 = tgraph.list.take %1[%cst] : !tgraph.list<f64>, tensor<3xi64>
    %3 = tgraph.list.length %2 : !tgraph.list<f64>
    %4 = tgraph.list.get %2[%c1] : !tgraph.list<f64> -> f64
    %first, %count = tgraph.list.find %arg1 in %2 : f64, !tgraph.list<f64>
    return %3, %4, %first, %count : i64, f64, i64, i64
  }
  func.func @facts(%arg0: tensor<?x?xf64> {tgraph.mutable}, %arg1: i64) {
    %0 = tgraph.assume %arg0 is lower : tensor<?x?xf64> -> tensor<?x?xf64>
    %1 = tgraph.shape_hint %arg0 is [%arg1, %arg1] : tensor<?x?xf64> -> tensor<?x?xf64>
    %2 = tgraph.tiles of %arg1 tasks of %arg1 split(%arg0 : tensor<?x?xf64>) reduce [<add>] -> f64 {
    ^bb0(%arg2: tensor<?x?xf64>):
      %3 = tgraph.reduce %arg2 <add over [0, 1]> : tensor<?x?xf64> -> f64
      tgraph.yield %3 : f64
    }
    return
  }
}
