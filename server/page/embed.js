// <script src="https://SERVER/embed.js" async></script> adds a chat button to a site.
// It takes data-token, data-user, data-signature and data-label.
(() => {
  const { src, dataset } = document.currentScript;
  const settings = { ...(dataset.token && { token: dataset.token }), user: dataset.user ?? "", signature: dataset.signature ?? "" };
  const hash = Object.entries(settings).map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
  const label = dataset.label ?? "Chat";
  const floating = "position: fixed; right: 12px; z-index: 2147483000; border: 0; box-shadow: 0 4px 20px #0005;";
  const [host, frame, toggle] = ["div", "iframe", "button"].map((tag) => document.createElement(tag));

  function setOpen(open) {
    if (open && !frame.src) frame.src = `${new URL(".", src)}#${hash}`; // no dialogue until it is wanted
    frame.hidden = !open;
    toggle.textContent = open ? "Close" : label;
    toggle.setAttribute("aria-expanded", open);
    try { sessionStorage.setItem("gpdial-open", open || ""); } catch { /* it closes with the page */ }
  }

  frame.title = label;
  frame.style.cssText = `${floating} bottom: 72px; width: min(420px, 100vw - 24px); height: min(680px, 100dvh - 84px); border-radius: 14px;`;
  toggle.style.cssText = `${floating} bottom: 12px; height: 48px; padding: 0 22px; border-radius: 24px; cursor: pointer; font: 600 16px system-ui, sans-serif; background: #2457c5; color: #fff;`;
  toggle.addEventListener("click", (event) => event.detail > 1 || setOpen(frame.hidden));
  host.attachShadow({ mode: "open" }).append(toggle, frame); // out of reach of the site's styles
  let wasOpen = false;
  try { wasOpen = Boolean(sessionStorage.getItem("gpdial-open")); } catch { /* it starts closed */ }
  setOpen(wasOpen);
  if (document.body) document.body.append(host);
  else addEventListener("DOMContentLoaded", () => document.body.append(host));
})();
