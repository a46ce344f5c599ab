#!/bin/sh
# Writes numbers/ from the tables of golang.org/x/sys, which hold only the build's own architecture at run time.
set -eu
unix=$(go list -m -f '{{.Dir}}' golang.org/x/sys)/unix
mkdir -p numbers
for arch in amd64 386 arm64 arm riscv64 s390x; do
  awk '$1 ~ /^SYS_/ && $1 != "SYS_SYSCALL_MASK" { print $3, tolower(substr($1, 5)) }' \
    "$unix/zsysnum_linux_$arch.go" >"numbers/$arch.txt"
done
# All six share these error numbers. Go calls 95 ENOTSUP; the kernel does not.
sed -n 's/^\t{\([0-9]*\), "\(E[A-Z0-9]*\)".*/\1 \2/p' "$unix/zerrors_linux_amd64.go" |
  sed 's/ENOTSUP$/EOPNOTSUPP/' >numbers/errno.txt
