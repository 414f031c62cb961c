"""Charts whose arithmetic runs in the browser. Nothing here imports Streamlit."""
