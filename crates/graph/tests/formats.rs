//! One small function in each format, with source that looks like markup.

use expect_test::expect;
use keelback_graph::{Format, render};

const MODULE: &str = r#"
    struct Node { next: ref }
    position made = "src/<a>.py" "f" 2 0
    position kept = "src/<a>.py" "f" 3 0
    fn @"<script>\"f"(list: ref, c: int) {
        jump head
    head:
        node = new Node ; made
        set_field Node.next list, node ; kept
        branch c, head, done
    done:
        return
    }
"#;

fn show(format: Format) -> String {
    let module = keelback_ir::parse(MODULE).unwrap();
    let source = "while c:\n    node = Node(\"</div><script>\\\\\")\n    list.next = node\n";
    let functions: Vec<_> = module.functions.keys().collect();
    render(&module, &functions, format, "<script>", |_| Some(source.into()))
}

#[test]
fn text_quotes_the_source_and_explains_allocations() {
    expect![[r#"
        fn @"<script>\"f"(v0: ref, v1: int) {
            jump b1
        b1:  // loop head, depth 1
            // <a>.py:2  node = Node("</div><script>\\")
            v2 = new Node
            //   ^ allocated because it is stored in `Node.next` (<a>.py:3)
            // <a>.py:3  list.next = node
            set_field Node.next v0, v2
            branch v1, b1, b2
        b2:
            return
        }
    "#]]
    .assert_eq(&show(Format::Text));
}

#[test]
fn dot_marks_loops_and_escapes_text() {
    expect![[r#"
        digraph program {
          fontname=monospace; edge [fontname=monospace];
          node [shape=box, style=filled, fillcolor=white, fontname=monospace];
          subgraph cluster_fn0 {
            label="fn @\"<script>\\\"f\"(v0: ref, v1: int)";
            fn0_b0 [label="b0(v0: ref, v1: int)\ljump b1\l"];
            fn0_b0 -> fn0_b1 [label=""];
            fn0_b1 [label="b1  loop head, depth 1\l// <a>.py:2  node = Node(\"</div><script>\\\\\")\lv2 = new Node\l//   ^ allocated because it is stored in `Node.next` (<a>.py:3)\l// <a>.py:3  list.next = node\lset_field Node.next v0, v2\lbranch v1, b1, b2\l", fillcolor=lightblue1, penwidth=2];
            fn0_b1 -> fn0_b1 [label="true", color=blue, penwidth=2];
            fn0_b1 -> fn0_b2 [label="false"];
            fn0_b2 [label="b2\lreturn\l"];
          }
        }
    "#]].assert_eq(&show(Format::Dot));
}

#[test]
fn html_keeps_text_as_text_and_links_resolve() {
    let page = show(Format::Html);
    assert!(!page.contains("<script") && !page.contains("<a>") && page.contains("&lt;script&gt;"));
    assert!(
        page.contains("class=back")
            && page.contains("allocated because it is stored in `Node.next`")
    );
    let links: Vec<_> =
        page.split("href='#").skip(1).map(|rest| rest.split('\'').next().unwrap()).collect();
    assert!(links.contains(&"s0-3"));
    for link in links {
        assert!(page.contains(&format!("id={link}")), "{link} leads nowhere");
    }
}
