// RUN: %check-rules %s differentiate

// FIRES: unnest-branches
// ARGS: 0.5; 3
// GIVES: cos(x) * seed
// ARGS: 2.5; 3
// GIVES: seed
func.func @deep(%x: f64, %seed: f64) -> f64 {
  %bound1 = tgraph.constant 1.0 : f64
  %bound2 = tgraph.constant 2.0 : f64
  %bound3 = tgraph.constant 3.0 : f64
  %bound4 = tgraph.constant 4.0 : f64
  %bound5 = tgraph.constant 5.0 : f64
  %y, %slope = tgraph.vjp %x weighted %seed : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %is5 = tgraph.lt %a, %bound5 : (f64, f64) -> i1
    %y5 = tgraph.ifelse %is5 -> f64 {
      %is4 = tgraph.lt %a, %bound4 : (f64, f64) -> i1
      %y4 = tgraph.ifelse %is4 -> f64 {
        %is3 = tgraph.lt %a, %bound3 : (f64, f64) -> i1
        %y3 = tgraph.ifelse %is3 -> f64 {
          %is2 = tgraph.lt %a, %bound2 : (f64, f64) -> i1
          %y2 = tgraph.ifelse %is2 -> f64 {
            %is1 = tgraph.lt %a, %bound1 : (f64, f64) -> i1
            %y1 = tgraph.ifelse %is1 -> f64 {
              %sine0 = tgraph.sin %a : f64
              tgraph.yield %sine0 : f64
            } else {
              tgraph.yield %a : f64
            }
            tgraph.yield %y1 : f64
          } else {
            tgraph.yield %a : f64
          }
          tgraph.yield %y2 : f64
        } else {
          tgraph.yield %a : f64
        }
        tgraph.yield %y3 : f64
      } else {
        tgraph.yield %a : f64
      }
      tgraph.yield %y4 : f64
    } else {
      tgraph.yield %a : f64
    }
    tgraph.yield %y5 : f64
  }
  return %slope : f64
}

// SPARES: unnest-branches
func.func @shallow(%x: f64, %seed: f64) -> f64 {
  %bound1 = tgraph.constant 1.0 : f64
  %bound2 = tgraph.constant 2.0 : f64
  %y, %slope = tgraph.vjp %x weighted %seed : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %is2 = tgraph.lt %a, %bound2 : (f64, f64) -> i1
    %y2 = tgraph.ifelse %is2 -> f64 {
      %is1 = tgraph.lt %a, %bound1 : (f64, f64) -> i1
      %y1 = tgraph.ifelse %is1 -> f64 {
        %sine0 = tgraph.sin %a : f64
        tgraph.yield %sine0 : f64
      } else {
        tgraph.yield %a : f64
      }
      tgraph.yield %y1 : f64
    } else {
      tgraph.yield %a : f64
    }
    tgraph.yield %y2 : f64
  }
  return %slope : f64
}
