/* A built program never unwinds, and has no use for the bitcode in Rust's standard library. */
SECTIONS {
    /DISCARD/ : { *(.llvmbc .llvmcmd .eh_frame .gcc_except_table .gcc_except_table.* .comment) }
}
