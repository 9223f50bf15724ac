// The rules of loops and branches.

// RUN: %check-derivatives %s

!vector = tensor<?xf64>

// A sequence, a carry, a capture and an output.
// ARGS: [1, 2, -1]; 0.5; 2
// GIVES: ((h * k + x[0]) * k + x[1]) * k + x[2]; [h * x[0], (h * k + x[0]) * x[1], ((h * k + x[0]) * k + x[1]) * x[2]]
func.func @recurrence(%x: !vector, %k: f64, %h: f64) -> (f64, !vector) {
  %n = tgraph.dim %x[0] : !vector
  %last, %all = tgraph.scan %i < %n sequences(%row = %x : !vector) carries(%state = %h : f64) outputs(!vector) {
    %decayed = tgraph.mul %state, %k : f64
    %next = tgraph.add %decayed, %row : f64
    %seen = tgraph.mul %state, %row : f64
    tgraph.next carries(%next : f64) rows(%seen : f64)
  }
  return %last, %all : f64, !vector
}

// ARGS: 3; 0
// GIVES: x
// ARGS: 1.5; 2
// GIVES: x**4
func.func @steps(%x: f64, %n: i64) -> f64 {
  %last = tgraph.scan %i < %n carries(%state = %x : f64) {
    %next = tgraph.mul %state, %state : f64
    tgraph.next carries(%next : f64)
  }
  return %last : f64
}

// ARGS: 3
// GIVES: x**5
func.func @stops(%x: f64) -> f64 {
  %most = tgraph.constant 100 : i64
  %limit = tgraph.constant 100.0 : f64
  %last = tgraph.scan %i < %most carries(%state = %x : f64) {
    %next = tgraph.mul %state, %x : f64
    %stop = tgraph.lt %limit, %next : (f64, f64) -> i1
    tgraph.next carries(%next : f64) until %stop
  }
  return %last : f64
}

// ARGS: 0.5; 2
// GIVES: sin(sin(k * sin(sin(k * x))))
func.func @nested(%x: f64, %k: f64) -> f64 {
  %two = tgraph.constant 2 : i64
  %last = tgraph.scan %i < %two carries(%outer = %x : f64) {
    %scaled = tgraph.mul %outer, %k : f64
    %turned = tgraph.scan %j < %two carries(%inner = %scaled : f64) {
      %next = tgraph.sin %inner : f64
      tgraph.next carries(%next : f64)
    }
    tgraph.next carries(%turned : f64)
  }
  return %last : f64
}

// ARGS: 2
// GIVES: log(x)
// ARGS: -2
// GIVES: x * x
func.func @branch(%x: f64) -> f64 {
  %zero = tgraph.constant 0.0 : f64
  %positive = tgraph.lt %zero, %x : (f64, f64) -> i1
  %y = tgraph.ifelse %positive -> f64 {
    %log = tgraph.log %x : f64
    tgraph.yield %log : f64
  } else {
    %square = tgraph.mul %x, %x : f64
    tgraph.yield %square : f64
  }
  return %y : f64
}
