// Package capped runs the program under ulimit -d or -v.
//
// Such a cap counts memory that is mapped and not in use, and Go ends with a dump
// of all goroutines when it refuses one. Package memory stops nearly all work in
// time, but cannot see a library's one large allocation coming. So under a cap, and
// only there, the work is done by a child process, whose last words are read here.
package capped
