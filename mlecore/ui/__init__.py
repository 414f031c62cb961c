"""The only Streamlit code in the package: the page frame, controls, pickers and links."""
