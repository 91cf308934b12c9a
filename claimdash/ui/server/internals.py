"""The one place that uses private parts of Streamlit and Starlette. Neither has a public way to do these."""

import sys
from typing import Any

from starlette.formparsers import MultiPartParser
from streamlit.runtime.scriptrunner import get_script_run_ctx


def keep_uploads_in_memory() -> None:
    """Starlette would write an upload above 1 MB to a temporary file."""
    MultiPartParser.spool_max_size = sys.maxsize


def forget_upload(file_id: str) -> None:
    """Streamlit would keep every upload until the tab is closed."""
    context: Any = get_script_run_ctx()
    context.uploaded_file_mgr.remove_file(context.session_id, file_id)
