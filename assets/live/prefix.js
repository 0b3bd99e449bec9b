// The lab may be served under a path. The server puts that into the page. This runs before Streamlit's script.

window.siteUrl = (path) => location.origin + window.labPrefix + path;

// Streamlit would otherwise guess its address from the page's.
window.__streamlit = { BACKEND_BASE_URL: siteUrl("/") };
