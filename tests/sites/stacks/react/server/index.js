const path = require("path");
const bcrypt = require("bcryptjs");
const express = require("express");
const seed = require("../resources/data.json");

const db = new (require("better-sqlite3"))("site.db");
db.exec(`create table users (name, email unique, hash); create table comments (story, author, text);
  create table stories (id integer primary key autoincrement, title, section, minutes, text, file)`);
const run = (sql, ...values) => db.prepare(sql).run(...values);
const register = (each) => run("insert into users values (?, ?, ?)", each.name, each.email, bcrypt.hashSync(each.password, 4));
const add = (...values) => run("insert into stories values (null, ?, ?, ?, ?, null)", ...values).lastInsertRowid;
seed.accounts.forEach(register);
seed.items.forEach((each) => add(each.title, each.group, each.amount, each.text));

const app = express();
const refuse = (reply, error) => reply.status(400).json({ error });
app.use(require("cors")(), express.json(), require("express-session")({ secret: "tide", resave: false, saveUninitialized: false }));
app.get("/api/me", (request, reply) => reply.json(request.session.name ?? null));
app.post("/api/logout", (request, reply) => request.session.destroy(() => reply.json({})));
app.post("/api/register", ({ body, session }, reply) => {
  register(body);
  reply.json((session.name = body.name));
});
app.post("/api/login", ({ body, session }, reply) => {
  const user = db.prepare("select * from users where email = ?").get(body.email);
  if (!user || !bcrypt.compareSync(body.password, user.hash)) return refuse(reply, "Wrong email or password");
  reply.json((session.name = user.name));
});
app.get("/api/stories", ({ query }, reply) => reply.json(db.prepare("select * from stories where title like ?").all(`%${query.q ?? ""}%`)));
app.get("/api/stories/:id", ({ params: { id } }, reply) =>
  reply.json({
    ...db.prepare("select * from stories where id = ?").get(id),
    comments: db.prepare("select * from comments where story = ?").all(id),
  }),
);
app.post("/api/*", ({ session }, reply, next) => (session.name ? next() : reply.status(401).json({ error: "Sign in" })));
app.post("/api/stories/:id?", ({ params: { id }, body }, reply) => {
  if (!body.title.trim()) return refuse(reply, "Headline is required");
  const values = [body.title, body.section, Number(body.minutes), body.text];
  if (id) run("update stories set title = ?, section = ?, minutes = ?, text = ? where id = ?", ...values, id);
  reply.json({ id: id ?? add(...values) });
});
app.post("/api/stories/:id/delete", ({ params }, reply) => reply.json(run("delete from stories where id = ?", params.id)));
app.post("/api/stories/:id/comments", ({ params, body, session }, reply) => {
  if (!body.text.trim()) return refuse(reply, "Write something first");
  reply.json(run("insert into comments values (?, ?, ?)", params.id, session.name, body.text));
});
app.post("/api/stories/:id/file", require("multer")({ dest: "uploads" }).single("file"), ({ params, file }, reply) =>
  reply.json(run("update stories set file = ? where id = ?", file.filename, params.id)),
);
const built = path.join(__dirname, "../client/dist");
app.use("/uploads", express.static("uploads")).use("/resources", express.static("../resources")).use(express.static(built));
app.get("*", (_, reply) => reply.sendFile(`${built}/index.html`));
app.listen(process.env.PORT || 3000, "127.0.0.1");
