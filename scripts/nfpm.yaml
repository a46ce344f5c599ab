# The .deb and .rpm packages. scripts/release sets the variables, and lays out $STAGE as the archives have it.
name: tracetui
arch: ${PACKAGE_ARCH}
version: ${PACKAGE_VERSION}
version_schema: none
section: devel
priority: optional
maintainer: The tracetui authors
license: MIT
description: |-
  Read a Linux trace in the terminal, and learn what was slow and why
  tracetui opens a trace.dat, a perf.data or ftrace text, pairs its events
  into tables of intervals, and explains the slow ones.
suggests: [trace-cmd]
contents:
  - {src: "${STAGE}/tracetui", dst: /usr/bin/tracetui, expand: true}
  - {src: "${STAGE}/man/tracetui.1.gz", dst: /usr/share/man/man1/tracetui.1.gz, expand: true}
  - {src: "${STAGE}/README.md", dst: /usr/share/doc/tracetui/README.md, expand: true}
  - {src: "${STAGE}/CHANGELOG.md", dst: /usr/share/doc/tracetui/CHANGELOG.md, expand: true}
  - {src: "${STAGE}/docs", dst: /usr/share/doc/tracetui/docs, type: tree, expand: true}
  - {src: "${STAGE}/LICENSE", dst: /usr/share/doc/tracetui/copyright, packager: deb, expand: true}
  - {src: "${STAGE}/LICENSE", dst: /usr/share/licenses/tracetui/LICENSE, type: license, packager: rpm, expand: true}
  - {src: "${STAGE}/THIRD-PARTY-LICENSES", dst: /usr/share/doc/tracetui/THIRD-PARTY-LICENSES, packager: deb, expand: true}
  - {src: "${STAGE}/THIRD-PARTY-LICENSES", dst: /usr/share/licenses/tracetui/THIRD-PARTY-LICENSES, type: license, packager: rpm, expand: true}
  - {dst: /usr/share/doc/tracetui, type: dir, packager: rpm}
  - {dst: /usr/share/licenses/tracetui, type: dir, packager: rpm}
  - {src: "${STAGE}/completions/tracetui.bash", dst: /usr/share/bash-completion/completions/tracetui, expand: true}
  - {src: "${STAGE}/completions/tracetui.fish", dst: /usr/share/fish/vendor_completions.d/tracetui.fish, expand: true}
  - {src: "${STAGE}/completions/tracetui.zsh", dst: /usr/share/zsh/vendor-completions/_tracetui, packager: deb, expand: true}
  - {src: "${STAGE}/completions/tracetui.zsh", dst: /usr/share/zsh/site-functions/_tracetui, packager: rpm, expand: true}
