#!/bin/sh
# build.sh amd64 gcc, or build.sh arm64 aarch64-linux-gnu-gcc -mbranch-protection=pac-ret
# The static program has only .debug_frame, and the shared one only .eh_frame. Each was recorded in a guest with
#   perf record -o NAME.data -e cpu-clock -F 1000 --call-graph dwarf NAME
arch=$1
shift
cc="$* -O2 -g -fomit-frame-pointer -fno-stack-protector -nostdlib -fdebug-prefix-map=$PWD=/src -Wl,--build-id,-z,max-page-size=4096,-z,noseparate-code,-z,norelro"
$cc -static -fno-asynchronous-unwind-tables -fno-unwind-tables -o "$arch-static" chain.c tiny.c
$cc -shared -fPIC -o "libtiny-$arch.so" tiny.c
$cc -o "$arch-shared" chain.c -L. "-ltiny-$arch" '-Wl,-rpath,$ORIGIN'
