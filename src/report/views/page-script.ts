/** Filters each question's mistakes, by what is typed or chosen and by a click in the confusion matrix. */
export const SCRIPT = `
for (const search of document.querySelectorAll('search')) {
  const section = search.closest('section');
  const [text, gold, answer, count] = search.children;
  const items = [...section.querySelectorAll('.mistakes li')];
  const filter = () => {
    const wanted = text.value.toLowerCase();
    for (const item of items) {
      const fits = [gold, answer].every(({ name, value }) => !value || value === item.dataset[name]);
      item.hidden = !fits || !item.textContent.toLowerCase().includes(wanted);
    }
    const shown = items.filter((item) => !item.hidden).length;
    count.textContent = shown < items.length ? shown + ' of ' + items.length : '';
  };
  search.addEventListener('input', filter);
  const matrix = section.querySelector('.matrix');
  matrix.addEventListener('click', ({ target }) => {
    if (!target.matches('td.wrong')) return;
    text.value = '';
    gold.value = target.parentElement.cells[0].title;
    answer.value = matrix.rows[0].cells[target.cellIndex].title;
    filter();
    search.closest('article').scrollIntoView({ block: 'nearest' });
  });
}
`;
