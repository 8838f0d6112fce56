import axios from "axios";
import { Search } from "lucide-react";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Route, Routes, useLocation, useNavigate, useParams } from "react-router-dom";
import "./index.css";

function useGet(url) {
  const [data, setData] = useState(null);
  const { key } = useLocation();
  const load = () => axios.get(url).then((reply) => setData(reply.data));
  useEffect(() => void (url && load()), [url, key]);
  return [data, load];
}

function Form({ to, button, done, children, files }) {
  const [error, setError] = useState("");
  async function send(event) {
    event.preventDefault();
    const form = event.target;
    try {
      const reply = await axios.post(to, files ? new FormData(form) : Object.fromEntries(new FormData(form)));
      setError("");
      form.reset();
      done(reply.data);
    } catch (failure) {
      setError(failure.response.data.error);
    }
  }
  return <form onSubmit={send}>{children}<button>{button}</button><p role="alert">{error}</p></form>;
}

const Field = ({ label, ...rest }) => <label>{label}<input {...rest} /></label>;

function List({ user }) {
  const { search, key } = useLocation();
  const [stories] = useGet(`/api/stories${search}`);
  const go = useNavigate();
  return (
    <>
      <h1>The Tidemark</h1>
      <form key={key} onSubmit={(event) => (event.preventDefault(), go(`/?${new URLSearchParams(new FormData(event.target))}`))}>
        <Field label="Keyword" name="q" /><button><Search size={14} className="inline" /> Search</button>
      </form>
      {user && <Link to="/new">New story</Link>}
      <ul className="grid grid-cols-3 gap-4">
        {stories?.map((each) => (
          <li key={each.id}><Link to={`/stories/${each.id}`}>{each.title}</Link><p>{each.section} · {each.minutes}</p></li>
        ))}
      </ul>
    </>
  );
}

function Story({ user }) {
  const { id } = useParams();
  const [story, load] = useGet(`/api/stories/${id}`);
  return story && (
    <>
      <h1>{story.title}</h1>
      <p>{story.text}</p>
      <p>Section: {story.section}</p>
      <p>Minutes to read: {story.minutes}</p>
      <p>Comments: {story.comments.length}</p>
      {story.file ? <img src={`/uploads/${story.file}`} alt="The upload" /> : <p>No file yet</p>}
      {story.comments.map((each, at) => <p key={at}>{each.author}: {each.text}</p>)}
      {user && (
        <>
          <Link to="edit">Edit</Link> <Link to="delete">Delete</Link>
          <Form to={`/api/stories/${id}/file`} button="Upload" done={load} files><Field label="File" name="file" type="file" /></Form>
          <Form to={`/api/stories/${id}/comments`} button="Post" done={load}><Field label="Your remark" name="text" /></Form>
        </>
      )}
    </>
  );
}

function Editor() {
  const { id = "" } = useParams();
  const [story] = useGet(id && `/api/stories/${id}`);
  const go = useNavigate();
  return (!id || story) && (
    <Form to={`/api/stories/${id}`} button="Save" done={(saved) => go(`/stories/${saved.id}`)}>
      <Field label="Headline" name="title" defaultValue={story?.title} />
      <label htmlFor="section">Section</label>
      <select id="section" name="section" defaultValue={story?.section}>
        {["Nature", "Towns", "Travel"].map((each) => <option key={each}>{each}</option>)}
      </select>
      <Field label="Minutes to read" name="minutes" type="number" defaultValue={story?.minutes} />
      <Field label="Opening" name="text" defaultValue={story?.text} />
    </Form>
  );
}

function Removal() {
  const go = useNavigate();
  return <Form to={`/api/stories/${useParams().id}/delete`} button="Yes, delete" done={() => go("/")} />;
}

function App() {
  const [user] = useGet("/api/me");
  const go = useNavigate();
  const home = () => go("/");
  const secrets = <><Field label="Email" name="email" /><Field label="Password" name="password" type="password" /></>;
  return (
    <div className="mx-auto max-w-5xl p-6">
      <nav className="flex gap-6">
        <Link to="/">Stories</Link>
        {user
          ? <><span>Signed in as {user}</span><Form to="/api/logout" button="Sign out" done={home} /></>
          : <><Link to="/login">Sign in</Link><Link to="/register">Create account</Link></>}
      </nav>
      <Routes>
        <Route path="/" element={<List user={user} />} />
        <Route path="/login" element={<Form to="/api/login" button="Continue" done={home}>{secrets}</Form>} />
        <Route path="/register" element={<Form to="/api/register" button="Register" done={home}><Field label="Name" name="name" />{secrets}</Form>} />
        <Route path="/new" element={<Editor />} />
        <Route path="/stories/:id" element={<Story user={user} />} />
        <Route path="/stories/:id/edit" element={<Editor />} />
        <Route path="/stories/:id/delete" element={<Removal />} />
      </Routes>
    </div>
  );
}

createRoot(document.getElementById("root")).render(<BrowserRouter><App /></BrowserRouter>);
