//! Native code from the IR.
