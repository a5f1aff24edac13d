/** What the user agrees to by adding or updating a machine. */
export const agreement =
  "Paddock copies its own command into your home folder there. It needs no root, opens no port, " +
  "and sends none of your keys or variables.";
