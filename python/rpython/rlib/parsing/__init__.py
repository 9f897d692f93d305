"""Lexers made from regular expressions, and packrat parsers made from grammars."""
