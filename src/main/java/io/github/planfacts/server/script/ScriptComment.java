package io.github.planfacts.server.script;

/**
 * A comment that starts with two dashes.
 *
 * @param hasOwnLine whether only white space stands before it on its line
 * @param isInStatement whether a statement has begun before it, and has yet to end
 */
public record ScriptComment(
    String text, SourceLine place, boolean hasOwnLine, boolean isInStatement) {}
