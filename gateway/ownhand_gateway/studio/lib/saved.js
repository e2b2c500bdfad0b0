// What the browser remembers. A person's things last only as long as the tab; a kiosk's pairing and unsent lines outlast it.

function shelf(storage) {
  return {
    get: (name) => JSON.parse(storage.getItem(`ownhand.${name}`)),
    set(name, value) {
      try {
        if (value == null) storage.removeItem(`ownhand.${name}`);
        else storage.setItem(`ownhand.${name}`, JSON.stringify(value));
      } catch {
        // Over quota. It is still in memory, and is lost only if the page is reloaded.
      }
    },
  };
}

export const tab = shelf(sessionStorage);
export const device = shelf(localStorage);
