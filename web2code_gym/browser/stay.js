// The tab aborts a navigation when it asks for its document. These never ask, and would race with the capture.
{
  const refuse = (event) => /^https?:/.test(event.destination.url) || event.preventDefault();
  if (window === top) navigation.addEventListener("navigate", refuse, true);

  // The tab's history begins with a blank page, which `navigation` does not list.
  const { go } = History.prototype;
  History.prototype.go = function (steps = 0) {
    if (navigation.currentEntry?.index + +steps >= 0) go.call(this, steps);
  };
  History.prototype.back = function () {
    this.go(-1);
  };
}
