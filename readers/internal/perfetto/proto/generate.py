#!/usr/bin/env python3
"""generate.py PERFETTO_SOURCE >events.tsv: lists the kernel events of Perfetto's schema, from its recorder's own table."""
import pathlib
import re
import sys

SOURCE = "src/traced/probes/ftrace/event_info.cc"
EVENT = re.compile(r'\{"(\w+)",\s*"(\w+)",\s*\{(.*?)\},\s*kUnsetFtraceId,\s*(\d+),', re.DOTALL)
FIELD = re.compile(r'"(\w+)",\s*(\d+),\s*ProtoSchemaType::k(\w+)')

print("# The number, group, name and fields of each kernel event in Perfetto's schema. generate.py writes this file.")
print(f"# Source: {SOURCE} of Perfetto. Copyright The Android Open Source Project, under the Apache License 2.0.")
events = EVENT.findall((pathlib.Path(sys.argv[1]) / SOURCE).read_text())
for name, group, body, number in sorted(events, key=lambda event: int(event[3])):
    fields = sorted((int(number), name, kind.lower()) for name, number, kind in FIELD.findall(body))
    print(number, group, name, " ".join("%d:%s:%s" % field for field in fields), sep="\t")
