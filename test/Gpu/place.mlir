// RUN: tgraph-opt %s --tgraph-pipeline='device=cuda stop-after=place' 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t

!long = tensor<1000000xf64>
!short = tensor<10xf64>

// CHECK-LABEL: @small_work_stays(
// CHECK-NOT:   tgraph.upload
// CHECK:       return
// WHY: remark: on the host, as launches and transfers would cost more: elemwise (1)
// WHY: remark: nothing runs on the device
func.func @small_work_stays(%x: !short) -> !short {
  %exp = tgraph.exp %x : !short
  %sin = tgraph.sin %exp : !short
  return %sin : !short
}

// An array crosses once for all its readers, and before it is broadcast.
// CHECK-LABEL: @one_transfer(
// CHECK:       [[THERE:%.+]] = tgraph.upload %arg0 : tensor<10xf64>
// CHECK-NOT:   tgraph.upload %arg0
// CHECK:       tgraph.broadcast {{.*}}tgraph.device
// CHECK-NOT:   tgraph.download
// CHECK:       return
// WHY: remark: on the device, which is quicker: elemwise (1)
// WHY: remark: in each call, at most: uploads 2, waits of the host 2
func.func @one_transfer(%x: !short, %data: tensor<100000x10xf64>) -> (f64, f64) {
  %rows = tgraph.constant 100000 : i64
  %row = tgraph.dimshuffle %x [x, 0] : !short -> tensor<1x10xf64>
  %all = tgraph.broadcast %row axes [0] to [%rows] : tensor<1x10xf64> -> tensor<100000x10xf64>
  %product = tgraph.mul %all, %data : tensor<100000x10xf64>
  %sin = tgraph.sin %product : tensor<100000x10xf64>
  %cos = tgraph.cos %product : tensor<100000x10xf64>
  %first = tgraph.reduce %sin <add over [0, 1]> : tensor<100000x10xf64> -> f64
  %second = tgraph.reduce %cos <add over [0, 1]> : tensor<100000x10xf64> -> f64
  return %first, %second : f64, f64
}

// CHECK-LABEL: @no_device_code(
// CHECK:       [[THERE:%.+]] = tgraph.upload %arg0
// CHECK:       [[GAMMA:%.+]] = tgraph.elemwise [[THERE]] {tgraph.device}
// CHECK:       [[HERE:%.+]] = tgraph.download [[GAMMA]]
// CHECK:       tgraph.routine "sort"
// CHECK-NOT:   tgraph.device
// WHY: remark: on the device, which is quicker: elemwise (1)
// WHY: remark: on the host, for lack of device code: sort (1)
// The result goes back up for a caller whose argument is on the device.
// WHY: remark: in each call, at most: uploads 2, waits of the host 2
func.func @no_device_code(%x: !long) -> !long {
  %gamma = tgraph.lgamma %x : !long
  %sorted = tgraph.sort %gamma : (!long) -> !long
  return %sorted : !long
}
