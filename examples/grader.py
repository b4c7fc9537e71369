"""An autograder: python grader.py KIND FOLDER marks each STUDENT.json in the folder.

Each student's question is `trees-service exercise KIND STUDENT`, so none need be stored.
It is kept for courses that already run it. New ones should use `assign` and `mark`.
"""

import json
import sys
from pathlib import Path

from trees_service import ServiceError, dispatch

if len(sys.argv) != 3 or not Path(sys.argv[2]).is_dir():
    sys.exit(__doc__)
kind, folder = sys.argv[1:]
for path in sorted(Path(folder).glob("*.json")):
    question = dispatch({"operation": "exercise", "kind": kind, "seed": path.stem})["question"]
    try:
        answer = json.loads(path.read_bytes())
        request = {"operation": "grade", "question": question, "answer": answer, "complete": True}
        marks = dispatch(request)
    except (ValueError, RecursionError, ServiceError) as error:
        print(f"{path.stem!r}: 0.00, as it cannot be read: {str(error)!r}")
        continue
    print(f"{path.stem!r}: {marks['score']:.2f}")
    for fault in marks["faults"]:
        print(f"  {fault['path']}: {fault['message']}")
