// All that the page stores: a name, and a random token by which the host knows one contribution.
// The tab's copy outlasts a reload, and the browser's serves a new tab.
const KEY = "dinolab-volunteer";
const STORES = ["sessionStorage", "localStorage"];

/** A browser may forbid storage, and then the identity lasts as long as the page. */
function inStores(use) {
  try {
    return STORES.map((store) => use(window[store]));
  } catch {
    return [];
  }
}

let [own, browsers] = inStores((store) => JSON.parse(store.getItem(KEY)));

export const remembered = () => own ?? browsers ?? null;

/** A new name in the same tab is a correction; in a new tab, it is somebody else. */
export function identify(name) {
  const known = own ?? (browsers?.name === name ? browsers : null);
  own = { name, token: known?.token ?? crypto.getRandomValues(new Uint32Array(4)).join("-") };
  inStores((store) => store.setItem(KEY, JSON.stringify(own)));
}

export function forget() {
  own = browsers = null;
  inStores((store) => store.removeItem(KEY));
}
