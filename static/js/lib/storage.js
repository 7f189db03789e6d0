// Stores values in the browser. Storage may be full or forbidden, and the page then works on
// without it: nothing here throws.

const PREFIX = "digitlab:";
const PICTURE_LIFETIME_MS = 24 * 60 * 60 * 1000;

function jsonStorage(name) {
  return {
    /** Return the value that was saved under `key`, or `fallback` if there is none. */
    load(key, fallback = null) {
      try {
        return JSON.parse(window[name].getItem(PREFIX + key)) ?? fallback;
      } catch {
        return fallback;
      }
    },
    /** Save any JSON value, and return whether that worked. */
    save(key, value) {
      try {
        window[name].setItem(PREFIX + key, JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}

/** Belongs to one tab, so two tabs never overwrite each other. It outlives a reload. */
export const tabStorage = jsonStorage("sessionStorage");

/** Shared by all tabs, and outlives them. It is for preferences, and for work that took effort. */
export const browserStorage = jsonStorage("localStorage");

/** Holds what is too large for the other two. An uploaded picture's key is a timestamp. */
export const fileStorage = {
  load: (key) => withFiles((store) => store.get(key)),
  save: (key, value) => withFiles((store) => store.put(value, key)),
  deleteOldPictures: () =>
    withFiles((store) => store.delete(IDBKeyRange.upperBound(Date.now() - PICTURE_LIFETIME_MS))),
};

async function withFiles(makeRequest) {
  try {
    const opening = indexedDB.open("digitlab");
    opening.onupgradeneeded = () => opening.result.createObjectStore("pictures");
    const database = await resultOf(opening);
    const store = database.transaction("pictures", "readwrite").objectStore("pictures");
    database.close(); // The database stays open until the transaction has finished.
    return await resultOf(makeRequest(store));
  } catch {
    return null;
  }
}

const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
