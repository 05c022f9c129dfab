// Keeps a tab's picture across a reload. The file is in IndexedDB, and sessionStorage holds its key.

/** Older pictures are deleted, since a tab that was closed cannot delete its own. */
const KEPT_MS = 24 * 60 * 60 * 1000;

/** @template Result @param {IDBRequest<Result>} request @returns {Promise<Result>} */
function outcomeOf(request) {
    return new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
    });
}

/** Opens the store of pictures, whose keys are the times at which they were kept. */
async function openStore() {
    const request = indexedDB.open("blurd", 1);
    request.onupgradeneeded = () => request.result.createObjectStore("pictures");
    return (await outcomeOf(request)).transaction("pictures", "readwrite").objectStore("pictures");
}

/** @param {File} file */
export async function keepPhoto(file) {
    const [former, key] = [Number(sessionStorage.getItem("key")), Date.now()];
    sessionStorage.setItem("name", file.name);
    sessionStorage.setItem("key", String(key));
    try {
        const store = await openStore();
        store.delete(former);
        await outcomeOf(store.put(file, key));
    } catch {
        // The storage is full or forbidden. After a reload, keptPhoto returns only the name.
    }
}

/** The picture, or its name if it was lost, or null if this tab has had none. @returns {Promise<File | string | null>} */
export async function keptPhoto() {
    const file = await openStore().then((store) => {
        const found = outcomeOf(store.get(Number(sessionStorage.getItem("key"))));
        store.delete(IDBKeyRange.upperBound(Date.now() - KEPT_MS));
        return found;
    }).catch(() => undefined);
    return file ?? sessionStorage.getItem("name");
}
